package sim

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// pageSizes is the range of page sizes that a call accepts, and its size when none is asked for.
// The zero value is a call that does not page.
type pageSizes struct{ least, most, usual int }

// cursor is the paging input of one call.
type cursor struct {
	token string
	size  int // zero if not asked for
	sizes pageSizes
}

func (q *request) formCursor(token, size string, sizes pageSizes) cursor {
	asked, err := strconv.Atoi(q.form.Get(size))
	if q.form.Has(size) && (err != nil || asked == 0) {
		asked = -1
	}
	return cursor{q.form.Get(token), asked, sizes}
}

func (q *request) inputCursor(sizes pageSizes) cursor {
	return cursor{q.input.NextToken, q.input.MaxResults, sizes}
}

// afterEmptyPage marks the token that an empty page hands out, so that tokens never repeat.
const afterEmptyPage = "-again"

// open checks a cursor, and returns where its page starts and the most that it holds.
func (q *request) open(c cursor) (start, size int, err error) {
	if c.size != 0 && (c.size < c.sizes.least || c.size > c.sizes.most) {
		return 0, 0, refuse(q.invalidCode(), "Value (%d) for the page size is invalid: expected %d to %d.",
			c.size, c.sizes.least, c.sizes.most)
	}
	start, err = strconv.Atoi(strings.TrimSuffix(cmp.Or(c.token, "0"), afterEmptyPage))
	if err != nil || start < 0 {
		return 0, 0, refuse("InvalidNextToken", "The token '%s' is invalid.", c.token)
	}
	const unlimited = 1 << 30
	size = cmp.Or(c.size, c.sizes.usual, unlimited)
	if limit := q.world.options.PageCap; limit > 0 && c.sizes.most > 0 {
		size = min(size, limit)
		if !strings.HasSuffix(c.token, afterEmptyPage) && q.world.random.IntN(4) == 0 {
			size = 0
		}
	}
	return start, size, nil
}

func (q *request) invalidCode() string {
	if q.protocol == ec2Protocol {
		return "InvalidParameterValue"
	}
	return "ValidationException"
}

// page renders one page of the listed nodes that render keeps. A token is the rank of the
// next node, so that a page costs only its own length and deletes between pages skip nothing.
func page[W any](q *request, c cursor, nodes []*node, render func(*node) (W, bool)) (items []W, next string, err error) {
	start, size, err := q.open(c)
	if err != nil {
		return nil, "", err
	}
	items = []W{}
	if size == 0 {
		return items, strconv.Itoa(start) + afterEmptyPage, nil
	}
	rank := func(n *node) int { return n.serial ^ int(q.world.options.PageOrder) }
	if q.world.options.PageOrder != 0 {
		nodes = slices.SortedFunc(slices.Values(nodes), func(a, b *node) int { return rank(a) - rank(b) })
	}
	first, _ := slices.BinarySearchFunc(nodes, start, func(n *node, start int) int { return rank(n) - start })
	for _, n := range nodes[first:] {
		if !n.listed() {
			continue
		}
		if item, keep := render(n); keep {
			if len(items) == size {
				return items, strconv.Itoa(rank(n)), nil
			}
			items = append(items, item)
		}
	}
	return items, "", nil
}

// pageNamed is page over the named resources of a kind, or with no names over all of them.
func pageNamed[W any](q *request, c cursor, kind Kind, names []string, render func(*node) (W, bool)) ([]W, string, error) {
	nodes, err := q.selection(kind, names...)
	if err != nil {
		return nil, "", err
	}
	if c.size == 0 && slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		c.sizes = pageSizes{}
	}
	return page(q, c, nodes, render)
}

// pageSlice pages things that are never deleted.
func pageSlice[W any](q *request, c cursor, all []W) (items []W, next string, err error) {
	start, size, err := q.open(c)
	switch {
	case err != nil:
		return nil, "", err
	case size == 0:
		next = strconv.Itoa(start) + afterEmptyPage
	case start+size < len(all):
		next = strconv.Itoa(start + size)
	}
	return append([]W{}, all[min(start, len(all)):min(start+size, len(all))]...), next, nil
}

func inOrder(nodes []*node) []*node {
	slices.SortFunc(nodes, func(a, b *node) int { return a.serial - b.serial })
	return slices.Compact(nodes)
}

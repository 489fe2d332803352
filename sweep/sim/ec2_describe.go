package sim

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

const maxFilterValues = 200

var (
	upTo1000 = pageSizes{least: 5, most: 1000}
	// cappedAt1000 accepts any size, as the calls that shorten larger ones do.
	cappedAt1000 = pageSizes{least: 1, most: 1 << 30, usual: 1000}
)

// listing describes one EC2 Describe call.
type listing struct {
	kind     Kind
	set      string // the reply's element
	idParam  string
	idFilter string
	sizes    pageSizes
	// linkFilters select by the key of a resource referred to, and are indexed.
	linkFilters []string
	stateFilter string
	fields      fieldFilters
}

type fieldFilters map[string]func(*node) string

var byVPC = []string{"vpc-id"}

type ec2Page[W any] struct {
	Set  ec2Set[W]
	Next string `xml:"nextToken,omitempty"`
}

type ec2Set[W any] struct {
	XMLName xml.Name
	Items   []W `xml:"item"`
}

func ec2Items[W any](set string, items []W, next string) ec2Page[W] {
	return ec2Page[W]{ec2Set[W]{xml.Name{Local: set}, items}, next}
}

// describe is the operation that lists a kind, each resource as render writes it.
func describe[S Spec, W any](l listing, render func(*Region, *node, S) W) operation {
	return operation{run: func(q *request) (reply, error) {
		c := q.formCursor("NextToken", "MaxResults", l.sizes)
		if l.sizes == cappedAt1000 {
			c.size = min(c.size, l.sizes.usual)
		}
		nodes, matches, err := l.candidates(q, &c)
		if err != nil {
			return nil, err
		}
		items, next, err := page(q, c, nodes, func(n *node) (item W, keep bool) {
			if !matches(n) {
				return item, false
			}
			return render(q.Region, n, n.spec.(S)), true
		})
		return ec2Items(l.set, items, next), err
	}}
}

// candidates narrows a listing by its IDs or an index, and returns the test that each must still pass.
func (l listing) candidates(q *request, c *cursor) ([]*node, func(*node) bool, error) {
	named := q.list(l.idParam)
	if len(named) > 0 {
		if c.size != 0 {
			return nil, nil, refuse("InvalidParameterCombination",
				"The parameter %s cannot be used with the parameter maxResults", l.idParam)
		}
		c.sizes = pageSizes{}
	}
	nodes, err := q.selection(l.kind, named...)
	if err != nil {
		return nil, nil, err
	}
	filters, err := q.filters()
	if err != nil {
		return nil, nil, err
	}
	const mostUnpaged = 10_000
	if l.kind == KindInterface && c.size == 0 && len(filters) == 0 && len(nodes) > mostUnpaged {
		return nil, nil, refuse("OperationNotPermitted", "This account has too many network interfaces to list without paging or a filter.")
	}
	var tests []func(*node) bool
	for _, f := range filters {
		test := l.test(f)
		if test == nil {
			return nil, nil, refuse("InvalidParameterValue", "The filter '%s' is invalid", f.name)
		}
		tests = append(tests, test)
		if indexed, ok := l.indexed(q.Region, f); ok && len(named) == 0 && len(indexed) < len(nodes) {
			nodes = indexed
		}
	}
	showHidden := len(named) > 0 || q.form.Get("IncludeManagedResources") == "true"
	return nodes, func(n *node) bool {
		return (showHidden || !n.hidden) && lo.EveryBy(tests, func(test func(*node) bool) bool { return test(n) })
	}, nil
}

type filter struct {
	name   string
	values []string
}

func (q *request) filters() ([]filter, error) {
	var filters []filter
	total := 0
	for i := 1; ; i++ {
		prefix := "Filter." + strconv.Itoa(i)
		if !q.form.Has(prefix + ".Name") {
			return filters, nil
		}
		f := filter{q.form.Get(prefix + ".Name"), q.list(prefix + ".Value")}
		total += len(f.values)
		switch {
		case total > maxFilterValues:
			return nil, refuse("FilterLimitExceeded", "The maximum number of filter values specified on a single call is %d", maxFilterValues)
		case len(f.values) == 0:
			return nil, refuse("InvalidParameterValue", "The filter '%s' has no values", f.name)
		case strings.ContainsAny(strings.Join(f.values, ""), "*?"):
			return nil, refuse("InvalidParameterValue", "Wildcards in filters are not simulated")
		}
		filters = append(filters, f)
	}
}

// test returns nil for a filter that the call does not have.
func (l listing) test(f filter) func(*node) bool {
	values := lo.Keyify(f.values)
	wanted := func(value string) bool { return lo.HasKey(values, value) }
	tagKey, byTag := strings.CutPrefix(f.name, "tag:")
	switch {
	case f.name == l.idFilter:
		return func(n *node) bool { return wanted(n.id) }
	case f.name == l.stateFilter:
		return func(n *node) bool { return wanted(n.state) }
	case l.fields[f.name] != nil:
		return func(n *node) bool { return wanted(l.fields[f.name](n)) }
	case slices.Contains(l.linkFilters, f.name):
		return func(n *node) bool { return slices.ContainsFunc(n.links, wanted) }
	case f.name == "tag-key":
		return func(n *node) bool { return slices.ContainsFunc(lo.Keys(n.tags), wanted) }
	case byTag:
		return func(n *node) bool { return lo.HasKey(n.tags, tagKey) && wanted(n.tags[tagKey]) }
	}
	return nil
}

// indexed returns all that can pass a filter, if an index knows.
func (l listing) indexed(r *Region, f filter) (nodes []*node, ok bool) {
	switch {
	case f.name == l.idFilter:
		return inOrder(lo.FilterMap(f.values, func(id string, _ int) (*node, bool) {
			n := r.nodes[id]
			return n, n != nil && n.kind == l.kind
		})), true
	case !slices.Contains(l.linkFilters, f.name):
		return nil, false
	case len(f.values) == 1:
		return r.linked[link{l.kind, f.values[0]}], true
	}
	// Merging long lists for every page would cost more than one walk through the table.
	const mostMerged = 5000
	for _, key := range f.values {
		more := r.linked[link{l.kind, key}]
		if len(nodes)+len(more) > mostMerged {
			return nil, false
		}
		nodes = append(nodes, more...)
	}
	return inOrder(nodes), true
}

type ec2Tag struct {
	Key   string `xml:"key"`
	Value string `xml:"value"`
}

// ec2Common has the members that most EC2 resources share. The SDK skips those that a type lacks.
type ec2Common struct {
	Owner    string       `xml:"ownerId"`
	VPC      string       `xml:"vpcId,omitempty"`
	State    string       `xml:"state,omitempty"`
	Tags     []ec2Tag     `xml:"tagSet>item"`
	Operator *ec2Operator `xml:"operator"`
}

type ec2Operator struct {
	Managed   bool   `xml:"managed"`
	Principal string `xml:"principal"`
	Hidden    bool   `xml:"hiddenByDefault"`
}

func common(n *node) ec2Common {
	c := ec2Common{Owner: n.owner, VPC: n.vpc, State: n.state}
	c.Tags = lo.Map(tagsOf(n), func(t tag, _ int) ec2Tag { return ec2Tag(t) })
	if n.hidden {
		c.Operator = &ec2Operator{true, "eks.amazonaws.com", true}
	}
	return c
}

type ec2GroupRef struct {
	ID    string `xml:"groupId"`
	Owner string `xml:"userId,omitempty"`
	VPC   string `xml:"vpcId,omitempty"`
}

func groupRefs(groups []string) []ec2GroupRef {
	return lo.Map(groups, func(id string, _ int) ec2GroupRef { return ec2GroupRef{ID: id} })
}

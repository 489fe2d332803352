package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/samber/lo"
)

const (
	maxProblems      = 10
	maxMessageLength = 800
	maxWordLength    = 64
)

// webAddress finds what may be a webhook's secret URL, wherever in the file it was put.
var webAddress = regexp.MustCompile(`(?i)https?:/[^\s"]*`)

// problems collects the first few mistakes in a file, so that one run shows them together.
type problems struct {
	file  string
	found []problem
}

type problem struct {
	line    int
	message string
}

func (p *problems) addf(at place, format string, args ...any) {
	if p.full() {
		return
	}
	message := fmt.Sprintf(format, args...)
	if at.Key != "" {
		message = at.Key + ": " + message
	}
	message = lo.Ellipsis(webAddress.ReplaceAllString(message, "<URL>"), maxMessageLength)
	if next := (problem{at.Line, message}); !slices.Contains(p.found, next) {
		p.found = append(p.found, next)
	}
}

func (p *problems) add(at place, err error) {
	if err != nil {
		p.addf(at, "%v", err)
	}
}

func (p *problems) full() bool { return len(p.found) >= maxProblems }

func (p *problems) err() error {
	slices.SortStableFunc(p.found, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	return errors.Join(lo.Map(p.found, func(each problem, _ int) error {
		if each.line == 0 {
			return fmt.Errorf("%s: %s", p.file, each.message)
		}
		return fmt.Errorf("%s:%d: %s", p.file, each.line, each.message)
	})...)
}

func unknownWord(sort, word string, valid []string) string {
	word = lo.Ellipsis(word, maxWordLength)
	return fmt.Sprintf("unknown %s %q; %s", sort, word, suggest(word, valid))
}

// suggest offers the nearest valid word, and all of them when even that one is far off.
func suggest(word string, valid []string) string {
	if len(valid) == 0 {
		return "none is valid here"
	}
	word = strings.ToLower(word)
	distance := func(other string) int { return levenshtein.ComputeDistance(word, other) }
	nearest := slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(word)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return fmt.Sprintf("the nearest valid here is %q, of %s", nearest, strings.Join(valid, ", "))
}

package rules

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"

	"github.com/gobwas/glob"
)

// letterCase says how patterns compare: as written in rules, and in any case in protect.
type letterCase bool

const (
	asWritten letterCase = false
	anyCase   letterCase = true
)

// normalize gives all texts that compare as equal the same spelling.
func (c letterCase) normalize(text string) string {
	if c == asWritten {
		return text
	}
	return strings.Map(lowestVariant, text)
}

// lowestVariant picks one of the letters that a case-insensitive regular expression takes for r.
func lowestVariant(r rune) rune {
	lowest := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		lowest = min(lowest, other)
	}
	return lowest
}

// pattern is a compiled glob or regular expression.
type pattern struct {
	matches func(text string) bool
	// prefix starts every matching text, once normalized.
	prefix string
	// literal is set when the prefix is all there is to match.
	literal bool
}

// CheckPattern reports why text is neither a glob nor a /regular expression/.
func CheckPattern(text string) error {
	_, err := compilePattern(text, asWritten)
	return err
}

func compilePattern(text string, letters letterCase) (pattern, error) {
	expression, isExpression := cutSlashes(text)
	switch {
	case strings.TrimSpace(text) == "", text == "//":
		return pattern{}, errors.New(`a pattern is empty; "*" matches any text, and "/^$/" an empty tag value`)
	case isExpression:
		return compileExpression(expression, letters)
	case strings.HasPrefix(text, "/") && strings.HasSuffix(text[1:], "/i"):
		// Read as a glob, it would silently match nothing.
		return pattern{}, fmt.Errorf("pattern %q ends in a flag; write /(?i)…/ to ignore case", text)
	default:
		return compileGlob(text, letters)
	}
}

func cutSlashes(text string) (expression string, ok bool) {
	rest, opened := strings.CutPrefix(text, "/")
	expression, closed := strings.CutSuffix(rest, "/")
	return expression, opened && closed
}

// ExpressionSize counts the terms of a /regular expression/ with its {n} repeats written out, which
// is what compiling it costs. It is zero for any other text.
func ExpressionSize(text string) int {
	expression, isExpression := cutSlashes(text)
	if !isExpression {
		return 0
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return 0
	}
	return treeSize(tree)
}

func treeSize(tree *syntax.Regexp) int {
	size := max(1, len(tree.Rune))
	for _, sub := range tree.Sub {
		size += treeSize(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(1, tree.Min, tree.Max)
	}
	return size
}

// unquoteWildcards undoes glob.QuoteMeta for * and ? alone, so that brackets and braces stay text.
var unquoteWildcards = strings.NewReplacer(`\\`, `\\`, `\*`, `*`, `\?`, `?`)

func compileGlob(text string, letters letterCase) (pattern, error) {
	normal := letters.normalize(text)
	compiled, err := glob.Compile(unquoteWildcards.Replace(glob.QuoteMeta(normal)))
	if err != nil {
		return pattern{}, fmt.Errorf("pattern %q: %w", text, err)
	}
	matches := func(text string) bool { return compiled.Match(letters.normalize(text)) }
	if wildcard := strings.IndexAny(normal, "*?"); wildcard >= 0 {
		return pattern{matches: matches, prefix: normal[:wildcard]}, nil
	}
	return pattern{matches: matches, prefix: normal, literal: true}, nil
}

func compileExpression(expression string, letters letterCase) (pattern, error) {
	written, err := regexp.Compile(expression)
	if err != nil {
		return pattern{}, expressionError(expression, err)
	}
	compiled := pattern{matches: written.MatchString, prefix: letters.normalize(anchoredPrefix(expression))}
	if letters == asWritten {
		return compiled, nil
	}
	folded, err := regexp.Compile("(?i)" + expression)
	if err != nil {
		return pattern{}, expressionError(expression, err)
	}
	// Ignoring case narrows a class such as [^a-z], and must never protect less.
	compiled.matches = func(text string) bool { return folded.MatchString(text) || written.MatchString(text) }
	return compiled, nil
}

// expressionError leaves out the library's excerpt, which is not quoted.
func expressionError(expression string, err error) error {
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		err = errors.New(invalid.Code.String())
	}
	return fmt.Errorf("regular expression %q: %w", "/"+expression+"/", err)
}

// anchoredPrefix is the literal text that follows a leading ^, if any.
func anchoredPrefix(expression string) string {
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil || tree.Op != syntax.OpConcat || tree.Sub[0].Op != syntax.OpBeginText {
		return ""
	}
	if next := tree.Sub[1]; next.Op == syntax.OpLiteral && next.Flags&syntax.FoldCase == 0 {
		return string(next.Rune)
	}
	return ""
}

// alternatives matches a text when any of its patterns does.
type alternatives []pattern

func compileAlternatives(texts []string, letters letterCase) (alternatives, error) {
	if len(texts) == 0 {
		return nil, errors.New("the list of patterns is empty")
	}
	compiled := make(alternatives, len(texts))
	for i, text := range texts {
		var err error
		if compiled[i], err = compilePattern(text, letters); err != nil {
			return nil, err
		}
	}
	return compiled, nil
}

func (a alternatives) match(text string) bool {
	for _, p := range a {
		if p.matches(text) {
			return true
		}
	}
	return false
}

func (a alternatives) prefixes() []string {
	prefixes := make([]string, len(a))
	for i, p := range a {
		prefixes[i] = p.prefix
	}
	return prefixes
}

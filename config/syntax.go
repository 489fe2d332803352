package config

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// The limits on a file. All but the first count what aliases stand for.
const (
	mebibyte    = 1 << 20
	maxFileSize = 1 * mebibyte
	maxTextSize = 4 * mebibyte
	maxNodes    = 200_000
	maxDepth    = 32
)

// readYAML returns the root of the one document in data, or nil after reporting a problem.
func readYAML(data []byte, found *problems) *yaml.Node {
	if len(data) > maxFileSize {
		found.addf(place{}, "the file is larger than the limit of %d MiB", maxFileSize/mebibyte)
		return nil
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err == nil:
		found.addf(place{Line: second.Line}, `a second YAML document starts here; remove the "---"`)
	case !errors.Is(err, io.EOF):
		reportSyntax(err, found)
	case first.IsZero():
		found.addf(place{}, "the file is empty; `sweeper init` writes a starter config")
	case (&expansion{problems: found}).fits(first.Content[0], 1):
		return first.Content[0]
	}
	return nil
}

var (
	// The YAML library gives the line only as part of its message.
	syntaxMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	// These are its words for a value that starts with * or @, and for a tab.
	unquotedValue = regexp.MustCompile(`alphabetic or numeric|unknown anchor|cannot start any token`)
)

func reportSyntax(err error, found *problems) {
	parts := syntaxMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // Zero if the message has none.
	message := parts[2]
	if unquotedValue.MatchString(message) {
		message += "; quote a value that starts with * or @, indent with spaces, and remove any ``` fence"
	}
	found.addf(place{Line: line}, "not valid YAML: %s", message)
}

// expansion measures a document as if its aliases were written out, and stops at the first limit.
type expansion struct {
	*problems
	nodes, textSize int
}

func (e *expansion) fits(node *yaml.Node, depth int) bool {
	at := place{Line: node.Line}
	node = resolve(node)
	e.nodes++
	e.textSize += len(node.Value)
	switch {
	case depth > maxDepth:
		e.addf(at, "nesting is deeper than the limit of %d levels, or an alias contains itself", maxDepth)
		return false
	case e.nodes > maxNodes:
		e.addf(at, "with aliases expanded, the file is over the limit of %d keys and values", maxNodes)
		return false
	case e.textSize > maxTextSize:
		e.addf(at, "with aliases expanded, the file is over the limit of %d MiB of text", maxTextSize/mebibyte)
		return false
	}
	for _, child := range node.Content {
		if !e.fits(child, depth+1) {
			return false
		}
	}
	return true
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

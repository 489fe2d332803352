package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// invisibleSpaces look like a space, or like nothing, and are text to YAML.
const invisibleSpaces = "\u00a0\u202f\u200b\ufeff"

// parser is a koanf.Parser that works on YAML nodes, so that every scalar keeps its text and its line.
// It admits only what documentShape allows.
type parser struct{ *problems }

// Unmarshal turns a file into the map from which koanf fills a document.
func (p *parser) Unmarshal(data []byte) (map[string]any, error) {
	root := readYAML(data, p.problems)
	if root == nil {
		return nil, p.err()
	}
	values := p.record(root, documentShape, place{Line: root.Line})
	return values, p.err()
}

// Marshal is not supported: a config is never written back.
func (*parser) Marshal(map[string]any) ([]byte, error) { return nil, errors.ErrUnsupported }

func (p *parser) value(node *yaml.Node, want *shape, at place) any {
	node = resolve(node)
	if !p.isUsable(node, at) {
		return nil
	}
	switch want.form {
	case scalarForm:
		return p.scalar(node, at)
	case listForm:
		return p.list(node, want, at)
	case tagsForm:
		return p.tags(node, at)
	default:
		return p.record(node, want, at)
	}
}

func (p *parser) isUsable(node *yaml.Node, at place) bool {
	switch {
	case strings.ContainsAny(node.Value, invisibleSpaces):
		p.addf(at, "has a no-break or zero-width space, as pasted text may; type it again with plain spaces")
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		p.addf(at, "YAML reads %q as a type; quote a value that starts with !", node.Tag)
	case node.Tag == "!!null" && node.Value != "":
		p.addf(at, "YAML reads %q as no value; quote it if you mean that text", node.Value)
	case node.Tag == "!!null":
		p.addf(at, "has no value; give it one, or remove it")
	default:
		return true
	}
	return false
}

func (p *parser) scalar(node *yaml.Node, at place) scalar {
	switch {
	case node.Kind != yaml.ScalarNode:
		p.addf(at, "must be a single value, not %s", describe(node))
	case strings.TrimSpace(node.Value) == "":
		p.addf(at, "is empty; give it a value, or remove it")
	case node.Style == 0 && strings.IndexAny(node.Value, "“”„‘’") == 0:
		p.addf(at, "%q starts with a curly quote, which YAML takes as text; use straight quotes", node.Value)
	}
	return scalar{At: at, Text: node.Value, Unquoted: node.Style == 0}
}

func (p *parser) list(node *yaml.Node, want *shape, at place) []any {
	if node.Kind != yaml.SequenceNode {
		return []any{p.value(node, want.item, at)}
	}
	if len(node.Content) == 0 && !want.mayBeEmpty {
		p.addf(at, "is an empty list; give it a value, or remove it")
	}
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		items[i] = p.value(item, want.item, place{Line: item.Line, Key: at.Key})
	}
	return items
}

func (p *parser) record(node *yaml.Node, want *shape, at place) map[string]any {
	values := map[string]any{placeKey: at}
	for _, entry := range p.entries(node, at) {
		key := entry.key.Value
		if field := want.fields[key]; field != nil {
			values[key] = p.value(entry.value, field, place{Line: entry.key.Line, Key: childPath(at.Key, key)})
		} else if !p.full() {
			p.addf(place{Line: entry.key.Line, Key: at.Key}, "%s", unknownKey(key, want))
		}
	}
	return values
}

func (p *parser) tags(node *yaml.Node, at place) []any {
	var tags []any
	for _, entry := range p.entries(node, at) {
		here := place{Line: entry.key.Line, Key: childPath(at.Key, fmt.Sprintf("%.128q", entry.key.Value))}
		tags = append(tags, map[string]any{
			"Key":    p.value(entry.key, patternsShape.item, here),
			"Values": p.value(entry.value, patternsShape, here),
		})
	}
	if len(tags) == 0 && node.Kind == yaml.MappingNode {
		p.addf(at, "names no tag; give one, or remove it")
	}
	return tags
}

type mappingEntry struct{ key, value *yaml.Node }

// entries lists a mapping's own entries, then those that its merge key adds.
func (p *parser) entries(node *yaml.Node, at place) []mappingEntry {
	if node.Kind != yaml.MappingNode {
		p.addf(at, "must be a mapping of keys to values, not %s", describe(node))
		return nil
	}
	var entries, merged []mappingEntry
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, here := resolve(pair[0]), place{Line: pair[0].Line, Key: at.Key}
		switch {
		case key.Kind != yaml.ScalarNode:
			p.addf(here, "a key must be text, not %s", describe(key))
			continue
		case lines[key.Value] > 0:
			p.addf(here, "key %q is repeated; it is first on line %d", key.Value, lines[key.Value])
			continue
		case key.Tag == "!!merge":
			merged = p.mergedEntries(resolve(pair[1]), here)
		default:
			entries = append(entries, mappingEntry{key, pair[1]})
		}
		lines[key.Value] = here.Line
	}
	for _, entry := range merged {
		if lines[entry.key.Value] == 0 {
			lines[entry.key.Value] = entry.key.Line
			entries = append(entries, entry)
		}
	}
	return entries
}

func (p *parser) mergedEntries(node *yaml.Node, at place) []mappingEntry {
	at.Key = childPath(at.Key, "<<")
	if node.Kind != yaml.SequenceNode {
		return p.entries(node, at)
	}
	var entries []mappingEntry
	for _, source := range node.Content {
		entries = append(entries, p.entries(resolve(source), at)...)
	}
	return entries
}

func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.SequenceNode:
		return "a list"
	case yaml.MappingNode:
		return "a mapping"
	default:
		return "a single value"
	}
}

// unknownKey tells a key that is misplaced from one that is misspelt.
func unknownKey(key string, here *shape) string {
	homes := documentShape.homesOf(key, "")
	if len(homes) == 0 {
		return unknownWord("key", key, here.keys())
	}
	for i, home := range homes {
		if homes[i] = "under " + home; home == "" {
			homes[i] = "at the top level"
		}
	}
	return fmt.Sprintf("key %q is misplaced: it belongs %s; %s", key, strings.Join(homes, " or "), suggest(key, here.keys()))
}

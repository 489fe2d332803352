package config

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// form is the sort of YAML node that a key takes.
type form uint8

const (
	scalarForm form = iota
	listForm
	recordForm // a mapping with fixed keys
	tagsForm
)

// shape is what the parser accepts at one point in the file.
type shape struct {
	form       form
	item       *shape
	mayBeEmpty bool
	fields     map[string]*shape
}

var (
	documentShape = shapeOf(reflect.TypeFor[document]())
	patternsShape = shapeOf(reflect.TypeFor[[]scalar]())
)

func shapeOf(t reflect.Type) *shape {
	switch {
	case t == reflect.TypeFor[scalar]():
		return &shape{form: scalarForm}
	case t == reflect.TypeFor[tagEntries]():
		return &shape{form: tagsForm}
	case t.Kind() == reflect.Slice:
		return &shape{form: listForm, item: shapeOf(t.Elem())}
	case t.Kind() == reflect.Pointer:
		return shapeOf(t.Elem())
	}
	record := &shape{form: recordForm, fields: map[string]*shape{}}
	for field := range t.Fields() {
		key, option, _ := strings.Cut(field.Tag.Get("koanf"), ",")
		switch {
		case option == "squash":
			maps.Copy(record.fields, shapeOf(field.Type).fields)
		case key != placeKey:
			record.fields[key] = shapeOf(field.Type)
			record.fields[key].mayBeEmpty = option == "empty"
		}
	}
	return record
}

func (s *shape) keys() []string { return slices.Sorted(maps.Keys(s.fields)) }

// homesOf lists the places in or under s, which is itself at path, where key is allowed.
func (s *shape) homesOf(key, path string) []string {
	if s.form == listForm {
		return s.item.homesOf(key, path)
	}
	var homes []string
	if s.fields[key] != nil {
		homes = append(homes, path)
	}
	for _, name := range s.keys() {
		homes = append(homes, s.fields[name].homesOf(key, childPath(path, name))...)
	}
	return homes
}

func childPath(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

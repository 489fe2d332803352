package state

import (
	"context"
	"net/url"
)

func noteName(name string) string { return "notes/" + url.QueryEscape(name) + ".json" }

// LoadNote reads a small JSON document. A missing note is the zero T, and so is the one returned with any error.
func LoadNote[T any](ctx context.Context, s *Store, name string) (T, error) {
	return loadDocument[T](ctx, s, noteName(name))
}

// UpdateNote changes a small JSON document, with the promises of [Store.Update].
// For a missing or damaged note, change gets the zero T.
func UpdateNote[T any](ctx context.Context, s *Store, name string, change func(T) T) error {
	return updateDocument(ctx, s, noteName(name), change)
}

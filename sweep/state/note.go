package state

import (
	"context"
	"net/url"
)

func noteName(name string) string { return "notes/" + url.QueryEscape(name) + ".json" }

// UpdateNote changes a small JSON document, with the promises of [Store.Update].
// For a missing or damaged note, change gets the zero T.
func UpdateNote[T any](ctx context.Context, s *Store, name string, change func(T) T) error {
	return updateDocument(ctx, s, noteName(name), change)
}

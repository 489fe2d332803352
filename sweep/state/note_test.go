package state

import "context"

// LoadNote reads a note without changing it.
func LoadNote[T any](ctx context.Context, s *Store, name string) (T, error) {
	return loadDocument[T](ctx, s, noteName(name))
}

package state

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
)

// envelope wraps a ledger or note with what shows that it is whole and in its right place.
type envelope struct {
	Format int             `json:"format"`
	Name   string          `json:"name"`
	SHA256 string          `json:"sha256"`
	Data   json.RawMessage `json:"data"`
}

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// seal writes an envelope by hand, which spares a large ledger a second pass. Names are plain ASCII.
func seal(name string, data []byte) []byte {
	return fmt.Appendf(nil, `{"format":%d,"name":%q,"sha256":%q,"data":%s}`+"\n", format, name, checksum(data), data)
}

func newerFormat(where string, found int) error {
	return fmt.Errorf("%s %w (format %d, where this release reads %d): upgrade Sweeper", where, ErrNewerFormat, found, format)
}

func damaged(where, how string) error { return fmt.Errorf("%s %w (%s)", where, ErrDamaged, how) }

// unseal decodes a stored document. A missing or unusable one gives the zero T.
func unseal[T any](stored object, name, where string) (T, error) {
	var zero, value T
	if !stored.exists {
		return zero, nil
	}
	var sealed envelope
	err := json.Unmarshal(stored.data, &sealed)
	switch {
	case sealed.Format > format: // ahead of err, since a later format may give other fields new types
		return zero, newerFormat(where, sealed.Format)
	case err != nil || sealed.Format != format:
		return zero, damaged(where, "cut short, or not Sweeper's JSON")
	case sealed.SHA256 != checksum(sealed.Data):
		return zero, damaged(where, "wrong checksum")
	case sealed.Name != name:
		return zero, damaged(where, fmt.Sprintf("it is a copy of %q", sealed.Name))
	case json.Unmarshal(sealed.Data, &value) != nil:
		return zero, damaged(where, "unexpected contents")
	}
	return value, nil
}

func loadDocument[T any](ctx context.Context, s *Store, name string) (T, error) {
	stored, err := s.backend.read(ctx, name)
	if err != nil {
		var zero T
		return zero, err
	}
	value, err := unseal[T](stored, name, s.backend.locate(name))
	if errors.Is(err, ErrDamaged) {
		err = fmt.Errorf("%w and counts as empty: restore it from a backup, or let the next plan or sweep replace it", err)
	}
	return value, err
}

func updateDocument[T any](ctx context.Context, s *Store, name string, change func(T) T) error {
	ctx, cancel := context.WithTimeout(ctx, s.limits.operation)
	defer cancel()
	where := s.backend.locate(name)
	endTurn, err := s.turns.take(ctx, name)
	if err != nil {
		return fmt.Errorf("stopped waiting to update %s: %w", where, err)
	}
	defer endTurn()

	var damage error
	err = s.backend.edit(ctx, name, func(stored object) ([]byte, error) {
		damage = nil
		value, err := unseal[T](stored, name, where)
		switch {
		case errors.Is(err, ErrDamaged):
			// Named by content, so that retries and rival runs keep one copy.
			aside := name + ".damaged-" + checksum(stored.data)[:8]
			if err := s.backend.write(ctx, aside, stored.data); err != nil {
				return nil, err
			}
			damage = fmt.Errorf("%w, so it was started afresh, and the old bytes are kept in %s", err, s.backend.locate(aside))
		case err != nil:
			return nil, err
		}
		return replacement(stored, name, change(value))
	})
	if err != nil {
		return err
	}
	return damage
}

// replacement encodes value, or returns nil if stored already says the same.
func replacement[T any](stored object, name string, value T) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("cannot encode %s: %w", name, err)
	}
	if !stored.exists {
		var zero T
		if empty, err := json.Marshal(zero); err == nil && bytes.Equal(data, empty) {
			return nil, nil
		}
	}
	if sealed := seal(name, data); !bytes.Equal(sealed, stored.data) {
		return sealed, nil
	}
	return nil, nil
}

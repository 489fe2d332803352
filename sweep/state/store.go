// Package state keeps what Sweeper remembers between runs, in a folder or in S3:
// idle clocks and intents, leases, notes, and the history of writes to AWS.
package state

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/url"
	"time"

	"sweeper/sweep/resource"
)

// The errors that callers act on. Each reads as part of the sentence that wraps it.
var (
	// ErrLeased means that another run is sweeping the target.
	ErrLeased = errors.New("another run is sweeping")
	// ErrDamaged means that a ledger, note or line of history is not as it was written.
	ErrDamaged = errors.New("is damaged")
	// ErrNewerFormat means that a later release wrote it.
	ErrNewerFormat = errors.New("was written by a newer Sweeper")
)

// format is the version of every ledger, note, lease and line of history that this release writes.
const format = 1

// limits bound every wait.
type limits struct {
	// call bounds one S3 call with its retries, or one wait for a file lock.
	call time.Duration
	// operation bounds one Update or Record, with its waits for other writers.
	operation time.Duration
	// leaseTTL is how long a lease in S3 outlives its last renewal.
	leaseTTL time.Duration
	// leaseCheck is how often a lease is renewed or checked.
	leaseCheck time.Duration
}

func defaultLimits() *limits {
	return &limits{
		call:       20 * time.Second,
		operation:  time.Minute,
		leaseTTL:   2 * time.Minute,
		leaseCheck: 15 * time.Second,
	}
}

// object is a stored file or S3 object, or its absence.
type object struct {
	exists bool
	data   []byte
}

// editor returns what is to replace an object, or nil to leave it alone.
type editor func(object) ([]byte, error)

// backend is where a Store keeps its bytes. Names are slash-separated and relative to the store.
// Its errors are fit to show.
type backend interface {
	// locate gives the path or URL of name.
	locate(name string) string
	read(ctx context.Context, name string) (object, error)
	// edit replaces an object atomically, calling change again if another writer came first.
	edit(ctx context.Context, name string, change editor) error
	write(ctx context.Context, name string, data []byte) error
	remove(ctx context.Context, name string) error
	claim(ctx context.Context, target resource.Target) (claim, error)

	// appendHistory durably adds whole lines to a day. Calls do not overlap.
	appendHistory(ctx context.Context, to day, lines []byte) error
	// listHistory yields the names in the history folder in order. It may omit days before from.
	listHistory(ctx context.Context, from day) iter.Seq2[string, error]
	// readHistory passes a segment to scan, unless it has been pruned since it was listed.
	readHistory(ctx context.Context, name string, scan func(io.Reader) error) error
	// parallelism is how many segments are worth reading or removing at once.
	parallelism() int
}

// Store is Sweeper's state. It is safe for use by many goroutines, and many processes may share its location.
type Store struct {
	backend backend
	limits  *limits
	local   bool
	isNew   bool
	turns   turns
	journal journal
}

// Location is the folder's path or the s3:// URL.
func (s *Store) Location() string { return s.backend.locate("") }

// IsLocal reports whether the store is a folder.
func (s *Store) IsLocal() bool { return s.local }

// IsNew reports whether the store is a folder that held nothing when it was opened.
func (s *Store) IsNew() bool { return s.isNew }

// fileStem names a target's files. Escaping keeps any text within one path element.
func fileStem(target resource.Target) string {
	return url.QueryEscape(target.Account) + "_" + url.QueryEscape(target.Region)
}

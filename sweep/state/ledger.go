package state

import (
	"context"
	"slices"

	"sweeper/sweep/resource"
)

// storedLedger is a Ledger in one canonical form, so that equal ledgers have equal bytes.
type storedLedger struct {
	Entries []storedEntry `json:"entries,omitempty"`
}

type storedEntry struct {
	resource.Key
	resource.Entry
}

func canonical(ledger resource.Ledger) storedLedger {
	entries := make([]storedEntry, 0, len(ledger))
	for key, entry := range ledger {
		entry.IdleSince = entry.IdleSince.UTC()
		entry.BlockedSince = entry.BlockedSince.UTC()
		entry.Intent.At = entry.Intent.At.UTC()
		entries = append(entries, storedEntry{key, entry})
	}
	slices.SortFunc(entries, func(a, b storedEntry) int { return a.Compare(b.Key) })
	return storedLedger{entries}
}

func (l storedLedger) ledger() resource.Ledger {
	ledger := make(resource.Ledger, len(l.Entries))
	for _, stored := range l.Entries {
		ledger[stored.Key] = stored.Entry
	}
	return ledger
}

func ledgerName(target resource.Target) string { return "ledgers/" + fileStem(target) + ".json" }

// Load reads a target's ledger and writes nothing.
// A missing ledger is empty, and so is the one returned with any error.
func (s *Store) Load(ctx context.Context, target resource.Target) (resource.Ledger, error) {
	stored, err := loadDocument[storedLedger](ctx, s, ledgerName(target))
	return stored.ledger(), err
}

// Update atomically replaces a target's ledger with what change returns, unless that is the same.
// It never waits for a Lease. It calls change again when another writer came first; the last call counts.
//
// A damaged ledger is kept aside and replaced as if it were empty, and the error then wraps ErrDamaged.
// One in a newer format is left alone: change is not called, and the error wraps ErrNewerFormat.
func (s *Store) Update(ctx context.Context, target resource.Target, change func(resource.Ledger) resource.Ledger) error {
	return updateDocument(ctx, s, ledgerName(target), func(stored storedLedger) storedLedger {
		return canonical(change(stored.ledger()))
	})
}

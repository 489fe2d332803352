package state

import (
	"bytes"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep/resource"
)

func benchBothStores(b *testing.B, bench func(*testing.B, *Store)) {
	for _, name := range []string{"folder", "s3"} {
		b.Run(name, func(b *testing.B) { bench(b, locations[name](b)()) })
	}
}

func BenchmarkUpdate(b *testing.B) {
	for _, entries := range []int{10, 50_000} {
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			benchBothStores(b, func(b *testing.B, s *Store) {
				ids := numbered(entries)
				require.NoError(b, s.Update(b.Context(), oregon, func(resource.Ledger) resource.Ledger { return idle(ids...) }))
				for b.Loop() {
					require.NoError(b, s.Update(b.Context(), oregon, func(ledger resource.Ledger) resource.Ledger {
						ledger[subnet(ids[0])] = resource.Entry{IdleSince: time.Now()}
						return ledger
					}))
				}
			})
		})
	}
}

// One operation is one event from each of the callers, all at once.
func BenchmarkRecord(b *testing.B) {
	for _, callers := range []int{1, 200} {
		b.Run(fmt.Sprint(callers), func(b *testing.B) {
			benchBothStores(b, func(b *testing.B, s *Store) {
				event := deletion("subnet-0123456789abcdef0", noon)
				for b.Loop() {
					var writers sync.WaitGroup
					for range callers {
						writers.Go(func() { assert.NoError(b, s.Record(b.Context(), event)) })
					}
					writers.Wait()
				}
			})
		})
	}
}

// A year of 1,000,000 events, searched for one ID.
func BenchmarkHistory(b *testing.B) {
	const events, days = 1_000_000, 365
	benchBothStores(b, func(b *testing.B, s *Store) {
		ids := numbered(events)
		for d := range days {
			at := noon.AddDate(0, 0, d)
			before, after, _ := bytes.Cut([]byte(line(b, deletion("ID", at))), []byte("ID"))
			var lines []byte
			today := ids[d*events/days : (d+1)*events/days]
			for i, id := range today {
				lines = append(append(append(lines, before...), id...), after...)
				if len(lines) > segmentSize-1000 || i == len(today)-1 {
					require.NoError(b, s.backend.appendHistory(b.Context(), dayOf(at), lines))
					lines = lines[:0]
				}
			}
		}
		for b.Loop() {
			require.Len(b, recorded(b, s, Filter{ID: ids[events/2]}), 1)
		}
	})
}

package state

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep/resource"
)

func TestLedgersOutliveARunAndKeepToTheirTarget(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		assert.Empty(t, load(t, open(), oregon))
		require.NoError(t, open().Update(t.Context(), oregon, add("a")))
		require.NoError(t, open().Update(t.Context(), ireland, add("b")))
		assert.Equal(t, idle("a"), load(t, open(), oregon))

		require.NoError(t, open().Update(t.Context(), oregon, func(resource.Ledger) resource.Ledger { return nil }))
		assert.Empty(t, load(t, open(), oregon))
		assert.Equal(t, idle("b"), load(t, open(), ireland))
	})
}

func TestConcurrentUpdatesLoseNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		stores, ids := []*Store{open(), open(), open(), open()}, numbered(60)
		var writers sync.WaitGroup
		for i, id := range ids {
			writers.Go(func() {
				store := stores[i%len(stores)]
				assert.NoError(t, store.Update(t.Context(), oregon, add(id)))
				assert.NoError(t, UpdateNote(t.Context(), store, "count", increment))
			})
		}
		writers.Wait()
		assert.Equal(t, idle(ids...), load(t, open(), oregon))
		count, err := LoadNote[int](t.Context(), open(), "count")
		require.NoError(t, err)
		assert.Equal(t, len(ids), count)
	})
}

func TestUpdateStartsAgainAfterARivalWrite(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		rival := sync.OnceFunc(func() { require.NoError(t, open().Update(t.Context(), oregon, add("rival"))) })
		require.NoError(t, open().Update(t.Context(), oregon, func(ledger resource.Ledger) resource.Ledger {
			rival()
			return add("mine")(ledger)
		}))
		assert.Equal(t, idle("mine", "rival"), load(t, open(), oregon))
	})
}

func TestDamagedLedgerIsKeptAsideAndReplaced(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		s, name := open(), ledgerName(oregon)
		require.NoError(t, s.Update(t.Context(), oregon, add("old")))
		require.NoError(t, s.Update(t.Context(), ireland, add("old")))
		good := contents(t, s, name)
		for how, bad := range map[string]string{
			"empty":          "",
			"not JSON":       "\x00\x00rubbish",
			"no format":      "{}",
			"truncated":      good[:len(good)/2],
			"made older":     strings.Replace(good, "2026-", "2016-", 1),
			"another target": contents(t, s, ledgerName(ireland)),
			"another shape":  string(seal(name, []byte(`{"entries":7}`))),
		} {
			t.Run(how, func(t *testing.T) {
				plant(t, s, name, bad)
				ledger, err := s.Load(t.Context(), oregon)
				require.ErrorIs(t, err, ErrDamaged)
				assert.Empty(t, ledger)
				assert.Equal(t, bad, contents(t, s, name))

				err = s.Update(t.Context(), oregon, add("new"))
				require.ErrorIs(t, err, ErrDamaged)
				aside := name + ".damaged-" + checksum([]byte(bad))[:8]
				assert.ErrorContains(t, err, s.Location()+"/"+aside)
				assert.Equal(t, bad, contents(t, s, aside))
				assert.Equal(t, idle("new"), load(t, s, oregon))
			})
		}

		plant(t, s, name, "rubbish")
		require.ErrorIs(t, s.Update(t.Context(), oregon, unchanged), ErrDamaged)
		assert.NoError(t, s.Update(t.Context(), oregon, unchanged), "an idle region is repaired too")
	})
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		const newer = `{"name":["of another type"],"format":2}`
		s := open()
		plant(t, s, ledgerName(oregon), newer)
		plant(t, s, noteName("count"), newer)

		_, err := s.Load(t.Context(), oregon)
		require.ErrorIs(t, err, ErrNewerFormat)
		err = s.Update(t.Context(), oregon, func(resource.Ledger) resource.Ledger {
			t.Error("change was called")
			return nil
		})
		require.ErrorIs(t, err, ErrNewerFormat)
		assert.ErrorContains(t, err, ledgerName(oregon))
		require.ErrorIs(t, UpdateNote(t.Context(), s, "count", increment), ErrNewerFormat)
		assert.Equal(t, newer, contents(t, s, ledgerName(oregon)))
		assert.Equal(t, newer, contents(t, s, noteName("count")))
	})
}

func TestNotesTakeAnyName(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		for _, name := range []string{"last-run", "../up", "a b/ü"} {
			require.NoError(t, UpdateNote(t.Context(), open(), name, func(old string) string { return old + "<" + name }))
			note, err := LoadNote[string](t.Context(), open(), name)
			require.NoError(t, err)
			assert.Equal(t, "<"+name, note)
		}
	})
}

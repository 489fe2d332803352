package state

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"sweeper/sweep/resource"
)

const oneDay = 24 * time.Hour

func line(tb testing.TB, event resource.Event) string {
	tb.Helper()
	lines, err := encodeEvents([]resource.Event{event})
	require.NoError(tb, err)
	return string(lines[dayOf(event.Time)])
}

func TestHistoryFilters(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		assert.Empty(t, recorded(t, open(), Filter{}))
		abroad := deletion("c", noon.Add(oneDay).In(time.FixedZone("", 14*3600)))
		abroad.Target = ireland
		abroad.With = []resource.Ref{{Kind: "volume", ID: "vol-1"}}
		require.NoError(t, open().Record(t.Context(), abroad, deletion("ab", noon.Add(time.Hour))))
		require.NoError(t, open().Record(t.Context(), deletion(`<"ü">`, noon.Add(2*oneDay)), deletion("a", noon)))

		for filter, want := range map[Filter][]string{
			{}:                             {"a", "ab", "c", `<"ü">`},
			{ID: "a"}:                      {"a"},
			{ID: `<"ü">`}:                  {`<"ü">`},
			{ID: "vol-1"}:                  {"c"},
			{ID: "acceptance-tests"}:       nil,
			{Account: ireland.Account}:     {"c"},
			{Region: ireland.Region}:       {"c"},
			{Since: noon.Add(time.Hour)}:   {"ab", "c", `<"ü">`},
			{Until: noon.Add(time.Hour)}:   {"a"},
			{ID: "a", Region: "eu-west-1"}: nil,
			{Since: noon.Add(oneDay), Until: noon.Add(oneDay + time.Second)}: {"c"},
		} {
			assert.Equal(t, want, recorded(t, open(), filter), "%+v", filter)
		}
	})
}

func TestConcurrentRecordsLoseNothing(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		stores, ids := []*Store{open(), open(), open()}, numbered(1200)
		var writers sync.WaitGroup
		for i, id := range ids {
			writers.Go(func() {
				assert.NoError(t, stores[i%len(stores)].Record(t.Context(), deletion(id, noon.Add(time.Duration(i)))))
			})
		}
		writers.Wait()
		assert.Equal(t, ids, recorded(t, open(), Filter{}))
	})
}

func TestHistoryNamesBadLinesAndGoesOn(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		s := open()
		const name = "history/2026-03-01.jsonl"
		first := line(t, deletion("a", noon))
		plant(t, s, name, first+"\x00\x00\n"+`{"format":2,"time":5}`+"\n"+first[:40])
		plant(t, s, "history/README", "not Sweeper's")
		require.NoError(t, s.Record(t.Context(), deletion("b", noon.Add(time.Second))))

		ids, faults := found(t, s, Filter{})
		assert.Equal(t, []string{"a", "b"}, ids, "a torn line does not swallow the next")
		require.Len(t, faults, 3)
		assert.ErrorIs(t, faults[0], ErrDamaged)
		assert.ErrorContains(t, faults[0], "line 2 of "+s.Location()+"/"+name)
		assert.ErrorIs(t, faults[1], ErrNewerFormat)
		assert.ErrorIs(t, faults[2], ErrDamaged)

		_, faults = found(t, s, Filter{ID: "b"})
		assert.Len(t, faults, 3, "any of them may have been about b")
		assert.Empty(t, recorded(t, s, Filter{Since: noon.Add(oneDay)}), "other days are not read")
	})
}

func TestHistoryStopsWhenAsked(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		s, ids := open(), numbered(40)
		for i, id := range ids {
			require.NoError(t, s.Record(t.Context(), deletion(id, noon.AddDate(0, 0, i))))
		}
		assert.Equal(t, ids, recorded(t, s, Filter{}))
		for range s.History(t.Context(), Filter{}) {
			break
		}

		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var last error
		for _, last = range s.History(ctx, Filter{}) {
			cancel()
		}
		assert.ErrorIs(t, last, context.Canceled)
	})
}

func TestPruneDropsOnlyWholeDays(t *testing.T) {
	onEveryStore(t, func(t *testing.T, open opener) {
		s := open()
		require.NoError(t, s.Record(t.Context(), deletion("a", noon), deletion("b", noon.Add(oneDay))))
		plant(t, s, "history/1999-notes.txt", "kept")
		midnight := noon.Add(12 * time.Hour)

		require.NoError(t, s.Prune(t.Context(), time.Time{}))
		require.NoError(t, s.Prune(t.Context(), midnight.Add(-time.Nanosecond)))
		assert.Equal(t, []string{"a", "b"}, recorded(t, s, Filter{}))
		require.NoError(t, s.Prune(t.Context(), midnight))
		assert.Equal(t, []string{"b"}, recorded(t, s, Filter{}))

		require.NoError(t, open().Prune(t.Context(), midnight.Add(oneDay)))
		require.NoError(t, s.Record(t.Context(), deletion("c", noon.Add(oneDay))))
		assert.Equal(t, []string{"c"}, recorded(t, s, Filter{}))
		assert.Equal(t, "kept", contents(t, s, "history/1999-notes.txt"))
	})
}

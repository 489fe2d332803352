package state

import (
	"context"
	"iter"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
)

const historyFolder = "history/"

// day is a UTC date as YYYY-MM-DD, so that days sort as text. The zero day is no bound.
type day string

func dayOf(t time.Time) day {
	if t.IsZero() {
		return ""
	}
	return day(t.UTC().Format(time.DateOnly))
}

// segment is a file or object that holds some or all of one day's history.
type segment struct {
	name string
	day  day
}

var segmentName = regexp.MustCompile(`^` + historyFolder + `(\d{4}-\d\d-\d\d)(?:\.[\w-]+)?\.jsonl$`)

// segments yields the segments of the days from first to last, in order. It passes over files that are not Sweeper's.
func (s *Store) segments(ctx context.Context, first, last day) iter.Seq2[segment, error] {
	return func(yield func(segment, error) bool) {
		for name, err := range s.backend.listHistory(ctx, first) {
			if err != nil {
				yield(segment{}, err)
				return
			}
			match := segmentName.FindStringSubmatch(name)
			if match == nil || day(match[1]) < first {
				continue
			}
			found := segment{name, day(match[1])}
			if (last != "" && found.day > last) || !yield(found, nil) {
				return
			}
		}
	}
}

// Prune drops the days of history (in UTC) that lie wholly before a time. With nothing to drop, it costs one listing.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	if before.IsZero() {
		return nil
	}
	removals, ctx := errgroup.WithContext(ctx)
	removals.SetLimit(s.backend.parallelism())
	for old, err := range s.segments(ctx, "", dayOf(before.Add(-24*time.Hour))) {
		removals.Go(func() error {
			if err != nil {
				return err
			}
			return s.backend.remove(ctx, old.name)
		})
	}
	return removals.Wait()
}

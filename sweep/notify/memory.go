package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep/state"
)

const (
	noteName = "notices"
	// forgetAfter drops the causes of regions that no pass visits any more.
	forgetAfter = 90 * 24 * time.Hour
)

// memo is what the store keeps about one cause.
type memo struct {
	cause
	Since time.Time `json:"since"`
	// Seen is only a day, so that a standing cause costs one write a day.
	Seen time.Time `json:"seen"`
	Told bool      `json:"told"`
}

// remember stores the causes that hold, forgets those that have cleared, and returns those to tell.
// If the store cannot be read, all count as untold.
func (s *survey) remember(ctx context.Context, store *state.Store) (news []finding, err error) {
	_, news = s.revise(nil)
	err = update(ctx, store, func(memos []memo) []memo {
		memos, news = s.revise(memos)
		return memos
	})
	return news, err
}

func (s *survey) revise(memos []memo) (next []memo, news []finding) {
	started, now := s.result.Started, s.result.Finished.UTC()
	known := lo.KeyBy(memos, func(m memo) cause { return m.cause })
	findings := lo.UniqBy(s.findings, func(f finding) cause { return f.cause })
	holding := lo.KeyBy(findings, func(f finding) cause { return f.cause })
	today := now.Truncate(24 * time.Hour)
	for _, m := range memos {
		_, holds := holding[m.cause]
		if holds {
			m.Seen = today
		}
		// A long sweep cannot clear what an observation found after that sweep's own scan.
		foundMeanwhile := m.Since.After(started) && m.Since.Before(now)
		if holds || now.Sub(m.Seen) < forgetAfter && (foundMeanwhile || !s.clears(m.cause)) {
			next = append(next, m)
		}
	}
	for _, f := range findings {
		m, isKnown := known[f.cause]
		if !isKnown {
			m = memo{cause: f.cause, Since: now, Seen: today}
			next = append(next, m)
		}
		if !m.Told && now.Sub(m.Since).Abs() >= f.patience {
			news = append(news, f)
		}
	}
	return next, news
}

func markTold(ctx context.Context, store *state.Store, news []finding) error {
	if len(news) == 0 {
		return nil
	}
	told := lo.SliceToMap(news, func(f finding) (cause, bool) { return f.cause, true })
	return update(context.WithoutCancel(ctx), store, func(memos []memo) []memo {
		return lo.Map(memos, func(m memo, _ int) memo {
			m.Told = m.Told || told[m.cause]
			return m
		})
	})
}

// update changes the note. A damaged one is replaced, which at worst tells a cause twice.
func update(ctx context.Context, store *state.Store, change func([]memo) []memo) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := state.UpdateNote(ctx, store, noteName, change); err != nil && !errors.Is(err, state.ErrDamaged) {
		return fmt.Errorf("cannot keep track of notices: %w", err)
	}
	return nil
}

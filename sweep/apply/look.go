package apply

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"sweeper/sweep/plan"
)

const (
	// maxAge is how old a reading may be at the first write to a VPC, stack or lone resource.
	maxAge = 10 * time.Second
	// minLife lets a reading that itself took longer than that be used at all.
	minLife = 2 * time.Second
)

// Reading is a plan, and when its scan began and ended.
type Reading struct {
	Plan         *plan.Plan
	Began, Ended time.Time
}

func (r Reading) fresh() bool { return time.Since(r.Began) <= maxAge || time.Since(r.Ended) <= minLife }

// looker makes one reading at a time, which serves all who ask while it is fresh.
type looker struct {
	look   func(context.Context) *plan.Plan
	turn   *semaphore.Weighted
	latest Reading
}

func newLooker(first Reading, look func(context.Context) *plan.Plan) *looker {
	return &looker{look: look, turn: semaphore.NewWeighted(1), latest: first}
}

// since returns a plan from a fresh reading that began no earlier than start. It is nil once ctx has ended.
func (l *looker) since(ctx context.Context, start time.Time) *plan.Plan {
	if l.turn.Acquire(ctx, 1) != nil {
		return nil
	}
	defer l.turn.Release(1)
	if !l.latest.fresh() || !l.latest.Began.After(start) {
		began := time.Now()
		l.latest = Reading{Plan: l.look(ctx), Began: began, Ended: time.Now()}
	}
	if ctx.Err() != nil {
		return nil
	}
	return l.latest.Plan
}

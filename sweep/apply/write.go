package apply

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

const (
	// maxLag is how long a refusal, or a deleted resource in a listing, may be put down to eventual consistency.
	maxLag = time.Minute
	// plainLag is how long a refusal is retried before looking for its cause.
	plainLag = 3 * time.Second
)

// write returns nil once AWS has accepted the write. It retries a refusal while that can be lag.
func (u *unit) write(ctx context.Context, step *plan.Step) (e *ending) {
	r := step.Resource
	var refused time.Time
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		t := u.lanes.submit(ctx, u, step)
		inUse := errors.Is(t.err, resource.ErrInUse)
		switch e = t.withheld; {
		case t.err == nil, errors.Is(t.err, resource.ErrGone):
			return none, nil
		case inUse && r.Origin != nil && r.Origin.Flickers:
			e = u.probeLater(ctx, r)
			return none, nil
		case !inUse && !errors.Is(t.err, resource.ErrDependency):
			return none, backoff.Permanent(t.err)
		}
		if refused.IsZero() {
			refused = time.Now()
		}
		if inUse || time.Since(refused) >= plainLag {
			if e = u.findBlocker(ctx, step, refused, t.err); e != nil {
				return none, nil
			}
		}
		return none, t.err
	}, backoff.WithMaxElapsedTime(maxLag), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 250 * time.Millisecond, RandomizationFactor: 0.2, Multiplier: 1.5, MaxInterval: 8 * time.Second,
	}))
	switch {
	case err == nil:
		return e
	case ctx.Err() != nil && !refused.IsZero():
		return stopped()
	case errors.Is(err, resource.ErrDependency):
		return failed(r, err.Error()+"; the blocker is nothing that Sweeper lists")
	}
	// A call can take effect although no attempt got its answer.
	if current, readErr := u.poller.read(ctx, r); readErr == nil && current == nil {
		if u.markGone(r); errors.Is(err, resource.ErrRepeated) {
			u.record(event(step, u.Cloud.Method(r.Kind, step.Op), resource.Succeeded, nil))
		}
		return nil
	}
	return failed(r, err.Error())
}

// findBlocker looks for the cause of a refusal. It returns nil if there is none to be seen.
func (u *unit) findBlocker(ctx context.Context, step *plan.Step, refused time.Time, refusal error) *ending {
	fresh := u.looker.plan(ctx, u, need{after: refused})
	if fresh == nil {
		return stopped()
	}
	switch d := fresh.Revisit(u.decision(step.Resource.Key)); {
	case d.Outcome == resource.Deleted:
		return u.done(ctx, step)
	case d.Outcome == resource.Draining:
		return kept(d, fresh).andLookAgain()
	case d.Goes() || d.Unsure && !errors.Is(refusal, resource.ErrInUse):
		return nil
	case errors.Is(refusal, resource.ErrInUse):
		return kept(d, fresh)
	default:
		e := failed(step.Resource, refusal.Error()+"; "+d.Reason, d.Blockers...)
		e.seen = fresh
		return e
	}
}

// clear is the last check before a write. It returns nil if the write may be made.
func (u *unit) clear(ctx context.Context, step *plan.Step) *ending {
	u.state.Lock()
	begun := u.begun[step.Site]
	u.state.Unlock()
	fresh := u.looker.plan(ctx, u, need{begun: begun})
	if fresh == nil {
		return stopped()
	}
	if fresh != u.basis {
		planned, _ := u.basis.Decision(step.Resource.Key)
		switch d := u.revisit(fresh, step.Resource.Key); {
		case d.Outcome == resource.Deleted:
			for _, carried := range step.With {
				u.revisit(fresh, carried.Key)
			}
			return passed
		case d.Outcome == resource.Draining && planned.Outcome != resource.Draining:
			return kept(d, fresh).andLookAgain()
		case !d.Goes():
			return kept(d, fresh)
		}
	}
	u.state.Lock()
	defer u.state.Unlock()
	u.begun[step.Site] = true
	return nil
}

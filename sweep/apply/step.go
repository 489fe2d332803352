package apply

import (
	"context"
	"errors"
	"slices"
	"sync"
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
	// A write that was answered OK and shows no effect is repeated, with ever more patience.
	patience = 2 * time.Second
	maxSends = 5
	// leftovers is how long a service is given to delete an ENI that it has released and that Sweeper may not.
	leftovers = 10 * time.Second
	// slowestProbe is the longest pause between deletes of an ENI that shows as available and is not.
	slowestProbe = 30 * time.Second
)

func (u *unit) perform(ctx context.Context, step *plan.Step) *ending {
	if step.Op == resource.Join || u.isGone(step.Resource.Key) {
		return passed
	}
	if step.Op == resource.Await {
		return u.await(ctx, step)
	}
	key := step.Resource.Key
	u.state.Lock()
	_, consented := u.decisions[key]
	earlier, deletions := u.failures[key], u.deletions
	u.state.Unlock()
	switch {
	case !consented:
		return kept(plan.Decision{Resource: step.Resource}, nil)
	case earlier != nil && (earlier.retryAbove < 0 || deletions <= earlier.retryAbove):
		return &ending{own: earlier.own, behind: earlier.behind}
	}

	e := u.change(ctx, step)
	u.state.Lock()
	defer u.state.Unlock()
	if step.Delegated {
		delete(u.failures, key)
	}
	if e.own.outcome == resource.Failed {
		u.failures[key] = &failure{e, -1}
		if step.Delegated {
			u.failures[key].retryAbove, e.again = deletions, true
		}
	}
	return e
}

// waitEnds is when the unit stops waiting for drains. The first wait starts the clock.
func (u *unit) waitEnds() time.Time {
	u.state.Lock()
	defer u.state.Unlock()
	if u.deadline.IsZero() {
		u.deadline = time.Now().Add(u.Wait)
	}
	return u.deadline
}

// await waits for an ENI to be released, or for anything else to go.
func (u *unit) await(ctx context.Context, step *plan.Step) *ending {
	r := step.Resource
	defer u.Watcher.Waiting(r)()
	deadline := time.Now().Add(u.Wait)
	if step.LookAgain {
		deadline = u.waitEnds()
	}
	deletable := u.decision(r.Key).Resource != nil
	var free time.Time
	current, err := u.poller.until(ctx, r, deadline, func(current *resource.Resource) bool {
		if current.State != resource.Resting {
			free = time.Time{}
			return false
		}
		if free.IsZero() {
			free = time.Now()
		}
		return deletable && r.Kind == resource.Interface || time.Since(free) >= leftovers
	})
	if current == nil {
		u.markGone(r)
	}
	switch {
	case err != nil:
		return u.unconfirmed(ctx, r, err, "had not been released or deleted")
	case step.LookAgain:
		return waiting(r, "was released, but too late to go on").andLookAgain()
	case current != nil && r.Kind != resource.Interface:
		return failed(r, "its deletion was under way, but it is "+current.Status+" again")
	}
	return passed
}

// unconfirmed ends a step whose wait ended early. state says how things stood.
func (u *unit) unconfirmed(ctx context.Context, r *resource.Resource, err error, state string) *ending {
	switch {
	case ctx.Err() != nil:
		return waiting(r, state+" when the run stopped")
	case errors.Is(err, errWaitOver):
		return waiting(r, state+" after a wait of "+plan.Span(u.Wait))
	}
	return failed(r, "whether it has gone is unknown: "+err.Error())
}

// change makes a write, and sees to it that it has taken effect.
func (u *unit) change(ctx context.Context, step *plan.Step) *ending {
	r, method := step.Resource, u.Cloud.Method(step.Resource.Kind, step.Op)
	for sends := 1; ; sends++ {
		// What is already stopping or detaching is first left to finish.
		if sends > 1 || r.State != resource.Changing || step.Op == resource.Delete {
			if e := u.write(ctx, step); e != nil {
				return e
			}
		}
		if !method.Confirm {
			return u.done(ctx, step)
		}
		current, moved, err := u.confirm(ctx, step, time.Duration(sends)*patience)
		switch {
		case err != nil:
			return u.unconfirmed(ctx, r, err, "had not finished its "+string(step.Op))
		case achieved(step, current):
			return u.done(ctx, step)
		case moved && step.Op == resource.Delete, sends == maxSends:
			reason := method.Action + " was accepted, but it is still there"
			if current.Trouble != "" {
				reason = method.Action + " ended in " + current.Status + ": " + current.Trouble
			}
			u.record(event(step, method, resource.Refused, errors.New(reason)))
			return failed(r, reason)
		}
	}
}

// confirm reads until the write has taken effect, has been tried and has failed, or shows no effect for too long.
func (u *unit) confirm(ctx context.Context, step *plan.Step, tooLong time.Duration) (current *resource.Resource, moved bool, err error) {
	defer u.Watcher.Waiting(step.Resource)()
	sent := time.Now()
	current, err = u.poller.until(ctx, step.Resource, sent.Add(u.Wait), func(current *resource.Resource) bool {
		moving := current.State == resource.Changing || current.State == resource.Leaving
		moved = moved || moving
		return achieved(step, current) || !moving && (moved || time.Since(sent) >= tooLong)
	})
	return current, moved, err
}

func achieved(step *plan.Step, current *resource.Resource) bool {
	return current == nil || step.Op != resource.Delete && !slices.Contains(current.Ties, step.Ties[0])
}

// done notes a write that has taken effect.
func (u *unit) done(ctx context.Context, step *plan.Step) *ending {
	if step.Op != resource.Delete {
		return passed
	}
	u.markGone(step.Resource)
	left := u.verify(ctx, step)
	for _, carried := range step.With {
		if left[carried.Ref] = left[carried.Ref] || left[carried.GoesWith] && !slices.Contains(step.Verify, carried); !left[carried.Ref] {
			u.markGone(carried)
		}
	}
	if step.LookAgain {
		return waiting(step.Resource, "was deleted, but too late to go on").andLookAgain()
	}
	return passed
}

// verify returns what another service said it had deleted, and did not.
func (u *unit) verify(ctx context.Context, step *plan.Step) map[resource.Ref]bool {
	left, deadline := map[resource.Ref]bool{}, time.Now().Add(min(maxLag, u.Wait))
	var reads sync.WaitGroup
	for _, member := range step.Verify {
		reads.Go(func() {
			_, err := u.poller.until(ctx, member, deadline, func(*resource.Resource) bool { return false })
			if err == nil {
				return
			}
			e := u.unconfirmed(ctx, member, err, "was still listed")
			if errors.Is(err, errWaitOver) {
				e = failed(member, step.Resource.Ref.String()+" is gone, but has left it behind")
			}
			u.state.Lock()
			defer u.state.Unlock()
			d := u.decisions[member.Key]
			d.Outcome, d.Reason = e.own.outcome, e.own.reason
			left[member.Ref], u.decisions[member.Key], u.failures[member.Key] = true, d, &failure{e, -1}
		})
	}
	reads.Wait()
	return left
}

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
		return nil
	}
	return failed(r, err.Error())
}

// probeLater handles an ENI that shows as available and is still in use.
func (u *unit) probeLater(ctx context.Context, r *resource.Resource) *ending {
	defer u.Watcher.Waiting(r)()
	e := waiting(r, "shows as available, but "+r.Origin.Service+" has not released it")
	pause := min(time.Second<<min(u.rounds/2, 5), slowestProbe, time.Until(u.waitEnds()))
	if pause <= 0 || sleep(ctx, pause) != nil {
		return e
	}
	return e.andLookAgain()
}

// findBlocker looks for the cause of a refusal. It returns nil if there is none to be seen.
func (u *unit) findBlocker(ctx context.Context, step *plan.Step, refused time.Time, refusal error) *ending {
	fresh := u.looker.since(ctx, u, refused)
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
	if ctx.Err() != nil {
		return stopped()
	}
	u.state.Lock()
	e, decided := u.sites[step.Site]
	u.state.Unlock()
	if decided {
		return e
	}
	fresh := u.looker.since(ctx, u, time.Time{})
	if fresh == nil {
		return stopped()
	}
	if fresh != u.basis {
		earlier := u.decision(step.Resource.Key)
		switch d := fresh.Revisit(earlier); {
		case d.Outcome == resource.Deleted:
			u.markGone(step.Resource)
			for _, carried := range step.With {
				u.revisit(fresh, carried.Key)
			}
			return passed
		case !d.Goes():
			e = kept(d, fresh)
		case d.Outcome == resource.Draining && earlier.Outcome != resource.Draining:
			e = kept(d, fresh).andLookAgain()
		}
	}
	u.state.Lock()
	defer u.state.Unlock()
	if first, decided := u.sites[step.Site]; decided {
		return first
	}
	u.sites[step.Site] = e
	return e
}

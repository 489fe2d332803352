package apply

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

const (
	// A write that was answered OK and shows no effect is repeated, with ever more patience.
	patience = 2 * time.Second
	maxSends = 5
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
		case current == nil && step.Op != resource.Delete:
			// The steps that follow go by name, and must not reach a newer resource that has it.
			return waiting(r, "vanished midway").andLookAgain()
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
	current, err = u.poller.until(ctx, step.Resource, sent, u.Wait, func(current *resource.Resource) bool {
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
	left, began := map[resource.Ref]bool{}, time.Now()
	var reads sync.WaitGroup
	for _, member := range step.Verify {
		reads.Go(func() {
			_, err := u.poller.until(ctx, member, began, min(maxLag, u.Wait), func(*resource.Resource) bool { return false })
			if err == nil {
				return
			}
			e := u.unconfirmed(ctx, member, err, "was still listed")
			if errors.Is(err, errWaitOver) {
				e = failed(member, name(step.Resource)+" is gone, but has left it behind")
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

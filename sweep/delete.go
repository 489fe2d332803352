package sweep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"

	"sweeper/sweep/apply"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
	"sweeper/sweep/state"
)

// wrapUp bounds the last write to the store, which is made even after a stop.
const wrapUp = 2 * time.Second

var errSwept = errors.New("another sweep is at work in this region, so this one skipped it; try again when that has ended")

// apply carries out a region's plan, and returns what became of all that was to go.
func (v *visitor) apply(ctx context.Context, reading apply.Reading, going []plan.Decision) []plan.Decision {
	target := v.out.Target
	if v.Named.IsEmpty() {
		held, release, err := v.Store.Lease(ctx, target)
		if errors.Is(err, state.ErrLeased) {
			return v.refuse(going, errSwept)
		}
		if !v.stored(err) {
			return going
		}
		defer release()
		ctx = held
	}
	if intents := reading.Plan.Intents; len(intents) > 0 {
		v.in.Ledger = withIntents(v.in.Ledger, intents)
		err := v.Store.Update(ctx, target, func(current resource.Ledger) resource.Ledger { return withIntents(current, intents) })
		if !v.stored(err) {
			return going
		}
	}

	v.out.Swept = true
	v.progress().Planned(target, lo.CountBy(going, func(d plan.Decision) bool { return !d.Resource.BuiltIn() }))
	result := apply.Run(ctx, apply.Job{
		Cloud: v.cloud, Reading: reading, Wait: v.Config.Wait, Look: v.lookAgain, Record: v.record, Watcher: watcher{v.progress(), target},
	})
	if result.Err != nil {
		v.fail(target, result.Err)
	}
	v.forget(ctx, result)
	return result.Decisions
}

func withIntents(ledger resource.Ledger, intents map[resource.Key]resource.Intent) resource.Ledger {
	next := resource.Ledger{}
	maps.Copy(next, ledger)
	for key, intent := range intents {
		entry := next[key]
		entry.Intent = intent
		next[key] = entry
	}
	return next
}

// lookAgain lists all that the first scan did in one round, and decides within consent.
func (v *visitor) lookAgain(ctx context.Context, scope resource.Scope, consent plan.Consent) *plan.Plan {
	in := v.in
	in.Snapshot, in.Consent, in.Again = resource.Snapshot{}, consent, true
	v.gather(ctx, v.cloud.NewScan(scope), &in, slices.Collect(maps.Keys(v.in.Snapshot.Listed)))
	v.reportGaps(in.Snapshot)
	return plan.Build(in)
}

func (v *visitor) record(ctx context.Context, events ...resource.Event) error {
	for i := range events {
		events[i].Time, events[i].Target, events[i].Identity = v.cloud.Now(), v.out.Target, v.out.Identity
	}
	return v.Store.Record(ctx, events...)
}

// forget drops the entries of what is gone, and resets what a later look found in use.
func (v *visitor) forget(ctx context.Context, result apply.Result) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wrapUp)
	defer cancel()
	err := v.Store.Update(ctx, v.out.Target, func(ledger resource.Ledger) resource.Ledger {
		for _, d := range result.Decisions {
			if d.Outcome == resource.Deleted {
				delete(ledger, d.Resource.Key)
			}
		}
		for _, key := range result.Held {
			if entry, known := ledger[key]; known && v.Named.IsEmpty() {
				ledger[key] = resource.Entry{Intent: entry.Intent}
			}
		}
		return ledger
	})
	if err != nil {
		v.warn(v.out.Target, err)
	}
}

// watcher tells Progress which region the executor's news is from.
type watcher struct {
	progress Progress
	target   resource.Target
}

func (w watcher) Deleted(r *resource.Resource)        { w.progress.Deleted(w.target, r) }
func (w watcher) Waiting(r *resource.Resource) func() { return w.progress.Waiting(w.target, r) }

package apply

import (
	"context"
	"slices"
	"sync"
	"time"

	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

const (
	// lateRounds may follow the end of a unit's wait, to take what was released in time.
	lateRounds = 2
	// maxDoubts is how often a unit looks again because a look was torn or incomplete.
	maxDoubts = 3
)

// unit works on one of the plan's units, in rounds. A round walks a graph of steps
// as far as it can. If it had to wait for something, the next is planned from a new reading.
type unit struct {
	*run
	planned plan.Unit
	rank    int
	slow    bool
	// basis is the plan that this round's steps come from, and rounds counts those before it.
	basis  *plan.Plan
	rounds int

	state sync.Mutex
	// decisions say where each consented resource stands.
	decisions map[resource.Key]plan.Decision
	// held were found in use by a later look, and have lost their consent for good.
	held map[resource.Key]plan.Decision
	// failures are not tried again in later rounds. deletions counts what has gone.
	failures  map[resource.Key]*failure
	deletions int
	// begun are the sites that have had a write in this round.
	begun map[plan.Site]bool
	// waitBegan is when the unit first waited for a drain.
	waitBegan time.Time
}

type failure struct {
	*ending
	// retryAbove, unless negative, is the count of deletions past which another try is worthwhile.
	retryAbove int
}

func (r *run) newUnit(planned plan.Unit) *unit {
	u := &unit{
		run: r, planned: planned, basis: r.Reading.Plan,
		decisions: make(map[resource.Key]plan.Decision, len(planned.Decisions)),
		held:      map[resource.Key]plan.Decision{}, failures: map[resource.Key]*failure{},
	}
	for _, d := range planned.Decisions {
		u.decisions[d.Resource.Key] = d
	}
	for _, step := range planned.Steps {
		switch {
		case step.Op == resource.Join:
		case step.Op != resource.Await:
			u.slow = u.slow || r.Cloud.Method(step.Resource.Kind, step.Op).Confirm
		case len(step.Resource.Owners) > 0:
			r.released[step.Resource.Ref] = step.Resource.Owners[0].Kind
		}
	}
	return u
}

func (u *unit) work(ctx context.Context) {
	defer u.looker.finished(u)
	graphs, late, doubts := []plan.Unit{u.planned}, 0, 0
	for {
		again := u.round(ctx, graphs)
		if slices.ContainsFunc(u.planned.Decisions, func(first plan.Decision) bool { return u.decision(first.Resource.Key).Unsure }) {
			doubts++
			again = again || doubts <= maxDoubts
		}
		if !again || late == lateRounds {
			return
		}
		if !u.waitBegan.IsZero() && time.Since(u.waitBegan) >= u.Wait {
			late++
		}
		fresh := u.looker.plan(ctx, u, need{after: time.Now()})
		if fresh == nil {
			return
		}
		graphs = u.adopt(fresh)
		u.rounds++
	}
}

func (u *unit) addConsent(consent plan.Consent) {
	u.state.Lock()
	defer u.state.Unlock()
	for key := range u.decisions {
		if _, held := u.held[key]; !held {
			consent[key] = true
		}
	}
}

// adopt takes a new plan's word on every resource, and returns that plan's work on them.
func (u *unit) adopt(fresh *plan.Plan) []plan.Unit {
	u.basis = fresh
	var going []resource.Key
	for _, first := range u.planned.Decisions {
		if u.revisit(fresh, first.Resource.Key).Goes() {
			going = append(going, first.Resource.Key)
		}
	}
	return fresh.UnitsOf(going)
}

// revisit records and returns what a newer plan says of a consented resource. A failure stands unless it has gone after all.
func (u *unit) revisit(fresh *plan.Plan, key resource.Key) plan.Decision {
	earlier := u.decision(key)
	if earlier.Outcome == resource.Deleted {
		return earlier
	}
	d := fresh.Revisit(earlier)
	if d.Outcome == resource.Deleted {
		u.markGone(earlier.Resource)
		return d
	}
	u.state.Lock()
	defer u.state.Unlock()
	if first, held := u.held[key]; held {
		d = first
	} else if !d.Goes() && !d.Unsure {
		u.held[key] = d
	}
	if u.failures[key] == nil && u.decisions[key].Outcome != resource.Deleted {
		u.decisions[key] = d
	}
	return d
}

func (u *unit) decision(key resource.Key) plan.Decision {
	u.state.Lock()
	defer u.state.Unlock()
	return u.decisions[key]
}

func (u *unit) markGone(r *resource.Resource) {
	u.mu.Lock()
	u.gone[r.Key] = true
	u.mu.Unlock()

	u.state.Lock()
	d, consented := u.decisions[r.Key]
	news := consented && d.Outcome != resource.Deleted
	if news {
		d.Outcome, d.Unsure, u.deletions = resource.Deleted, false, u.deletions+1
		u.decisions[r.Key] = d
	}
	u.state.Unlock()
	if news {
		u.Watcher.Deleted(r)
	}
}

// round walks the graphs side by side, and reports whether another round is called for.
func (u *unit) round(ctx context.Context, graphs []plan.Unit) (again bool) {
	u.begun = map[plan.Site]bool{}
	endings := make([][]*ending, len(graphs))
	var walks sync.WaitGroup
	for i, graph := range graphs {
		walks.Go(func() { endings[i] = u.walk(ctx, graph.Steps) })
	}
	walks.Wait()
	for i, graph := range graphs {
		u.settle(graph.Steps, endings[i])
		again = again || slices.ContainsFunc(endings[i], func(e *ending) bool { return e != nil && e.again })
	}
	return again
}

// walk returns each step's ending, which is nil if the step never started.
func (u *unit) walk(ctx context.Context, steps []plan.Step) []*ending {
	endings, unmet, dependents := make([]*ending, len(steps)), make([]int, len(steps)), make([][]int, len(steps))
	ended, running := make(chan int), 0
	start := func(i int) {
		running++
		go func() {
			endings[i] = u.perform(ctx, &steps[i])
			ended <- i
		}()
	}
	for i, step := range steps {
		for _, earlier := range step.After {
			dependents[earlier] = append(dependents[earlier], i)
		}
		if unmet[i] = len(step.After); unmet[i] == 0 {
			start(i)
		}
	}
	for ; running > 0; running-- {
		i := <-ended
		if !endings[i].passed {
			continue
		}
		for _, next := range dependents[i] {
			if unmet[next]--; unmet[next] == 0 {
				start(next)
			}
		}
	}
	return endings
}

// gravity ranks what keeps a step from starting, so that a report gives the worst of several causes.
var gravity = map[resource.Outcome]int{resource.Draining: 1, resource.Blocked: 2}

// settle gives a verdict to each resource that the round did not delete.
func (u *unit) settle(steps []plan.Step, endings []*ending) {
	causes, judged := slices.Clone(endings), map[resource.Key]bool{}
	judge := func(r *resource.Resource, v verdict, seen *plan.Plan) {
		d := u.decision(r.Key)
		if d.Resource == nil || d.Outcome == resource.Deleted || judged[r.Key] {
			return
		}
		judged[r.Key] = true
		if seen != nil && !u.revisit(seen, r.Key).Goes() && v.outcome != resource.Failed {
			return
		}
		d.Outcome, d.Reason, d.Blockers, d.Unsure = v.outcome, v.reason, v.blockers, false
		u.state.Lock()
		defer u.state.Unlock()
		u.decisions[r.Key] = d
	}
	for i, step := range steps {
		if endings[i] != nil && !endings[i].passed && step.Resource != nil {
			judge(step.Resource, endings[i].own, endings[i].seen)
		}
	}
	for i, step := range steps {
		for _, earlier := range step.After {
			if cause := causes[earlier]; !cause.passed && (causes[i] == nil || gravity[cause.behind.outcome] > gravity[causes[i].behind.outcome]) {
				causes[i] = cause
			}
		}
		if cause := causes[i]; !cause.passed && step.Resource != nil {
			for _, r := range append([]*resource.Resource{step.Resource}, step.With...) {
				judge(r, cause.behind, cause.seen)
			}
		}
	}
}

func (u *unit) report(result *Result) {
	for _, first := range u.planned.Decisions {
		d := u.decisions[first.Resource.Key]
		if d.Outcome == resource.Deleted {
			d.Reason, d.Blockers = first.Why, nil
		} else if _, held := u.held[first.Resource.Key]; held {
			result.Held = append(result.Held, first.Resource.Key)
		}
		d.VPC, d.Stack, d.Matched = first.VPC, first.Stack, first.Matched
		result.Decisions = append(result.Decisions, d)
	}
}

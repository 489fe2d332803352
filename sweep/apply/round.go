package apply

import (
	"context"
	"slices"
	"sync"

	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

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
		if d.Resource == nil || d.Outcome == resource.Deleted || d.Survives || judged[r.Key] {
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

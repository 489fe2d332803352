package apply

import (
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// verdict is an outcome with its explanation.
type verdict struct {
	outcome  resource.Outcome
	reason   string
	blockers []resource.Ref
}

// ending is how a step ended. Any step but one that is passed keeps its dependents from starting.
type ending struct {
	passed bool
	// again asks for a new reading and another round.
	again bool
	// own is the verdict on the step's resource, and behind that on whatever had to wait for it.
	own, behind verdict
	// seen, if set, is a newer plan that knows better what holds each resource.
	seen *plan.Plan
}

var passed = &ending{passed: true}

func stopped() *ending {
	v := verdict{outcome: resource.Planned, reason: "the run stopped before its turn"}
	return &ending{own: v, behind: v}
}

func failed(r *resource.Resource, reason string, blockers ...resource.Ref) *ending {
	return &ending{
		own:    verdict{resource.Failed, reason, blockers},
		behind: verdict{resource.Blocked, name(r) + " must go first, and could not be deleted", []resource.Ref{r.Ref}},
	}
}

// waiting ends a step whose resource is on its way. state completes a sentence that starts with the resource.
func waiting(r *resource.Resource, state string) *ending {
	return &ending{
		own:    verdict{resource.Draining, "it " + state, nil},
		behind: verdict{resource.Draining, name(r) + " " + state, []resource.Ref{r.Ref}},
	}
}

// kept ends a step whose resource a newer plan keeps.
func kept(d plan.Decision, seen *plan.Plan) *ending {
	return &ending{
		own:    verdict{d.Outcome, d.Reason, d.Blockers},
		behind: verdict{resource.Blocked, name(d.Resource) + " must go first, and stays", []resource.Ref{d.Resource.Ref}},
		seen:   seen,
	}
}

func (e *ending) andLookAgain() *ending {
	e.again = true
	return e
}

// name leaves out a kind that the ID already shows.
func name(r *resource.Resource) string {
	if r.Serial == "" {
		return r.ID
	}
	return r.String()
}

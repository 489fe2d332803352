package resource

import "errors"

// Outcome is what became of a resource, as reported.
type Outcome string

// The outcomes.
const (
	Planned   Outcome = "planned"
	Deleted   Outcome = "deleted"
	Young     Outcome = "young"
	Draining  Outcome = "draining"
	Blocked   Outcome = "blocked"
	Protected Outcome = "protected"
	Failed    Outcome = "failed"
)

// The classes of error from a write that the executor acts on.
var (
	// ErrGone means that what the write was to remove is not there.
	ErrGone = errors.New("already gone")
	// ErrRepeated comes with an error from a retry, when an earlier attempt may have taken effect.
	ErrRepeated = errors.New("repeated")
	// ErrDependency means that something still depends on the resource, which may be lag.
	ErrDependency = errors.New("has a dependency")
	// ErrInUse means that the resource itself is attached.
	ErrInUse = errors.New("in use")
)

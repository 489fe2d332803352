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

// The classes of error that the executor acts on.
var (
	// ErrGone means that what the write was to remove is not there.
	ErrGone = errors.New("already gone")
	// ErrStale means that the write was not sent, because the reading that allowed it had expired.
	ErrStale = errors.New("not sent, as the reading that allowed it had expired")
	// ErrThrottled means that AWS refused the call for its rate, and did nothing.
	ErrThrottled = errors.New("throttled")
	// ErrUnanswered means that the call got no answer, or a server's error. It may have taken effect.
	ErrUnanswered = errors.New("unanswered")
	// ErrDependency means that something still depends on the resource, which may be lag.
	ErrDependency = errors.New("has a dependency")
	// ErrInUse means that the resource itself is attached.
	ErrInUse = errors.New("in use")
)

// IsTransient reports whether the same call may well succeed later.
func IsTransient(err error) bool {
	return errors.Is(err, ErrThrottled) || errors.Is(err, ErrUnanswered)
}

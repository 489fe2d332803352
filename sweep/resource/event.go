package resource

import "time"

// Phase says where in a write an Event was recorded.
type Phase string

// The phases. A write that has only Started was cut short, and may or may not have happened.
const (
	Started   Phase = "started"
	Succeeded Phase = "succeeded"
	Refused   Phase = "failed"
	// Unanswered is a write that may or may not have happened.
	Unanswered Phase = "unanswered"
	// Needless is a write whose first attempt found nothing left to remove.
	Needless Phase = "already-gone"
)

// Event is one line of history.
type Event struct {
	Time time.Time `json:"time"`
	Target
	Phase Phase `json:"phase"`
	// Identity is the ARN of the caller.
	Identity string `json:"identity"`
	Rule     string `json:"rule"`
	Op       Op     `json:"op"`
	// Action is the IAM action: "ec2:DeleteSubnet".
	Action string `json:"action"`
	// Resource is the resource as it was before the write.
	Resource *Resource `json:"resource"`
	// With lists what the write deletes along with it.
	With  []Ref  `json:"with,omitempty"`
	Error string `json:"error,omitempty"`
}

package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"sweeper/sweep/resource"
)

// Filter selects events. A zero field selects all.
type Filter struct {
	// ID matches the resource's ID, or one in Event.With.
	ID, Account, Region string
	// Since is inclusive and Until exclusive.
	Since, Until time.Time
}

func (f Filter) matches(event *resource.Event) bool {
	return (f.Account == "" || f.Account == event.Account) &&
		(f.Region == "" || f.Region == event.Region) &&
		(f.Since.IsZero() || !event.Time.Before(f.Since)) &&
		(f.Until.IsZero() || event.Time.Before(f.Until)) &&
		(f.ID == "" || concerns(event, f.ID))
}

func concerns(event *resource.Event, id string) bool {
	return (event.Resource != nil && event.Resource.ID == id) ||
		slices.ContainsFunc(event.With, func(ref resource.Ref) bool { return ref.ID == id })
}

// prefilter holds bytes that every matching line contains. Looking for them is far cheaper than decoding.
type prefilter [][]byte

var linePrefix = fmt.Appendf(nil, `{"format":%d,`, format)

func (f Filter) prefilter() prefilter {
	var needles prefilter
	for _, text := range []string{f.ID, f.Account, f.Region} {
		if quoted, err := json.Marshal(text); err == nil && text != "" {
			// Without the opening quote, since a search is slow when its first byte is common.
			needles = append(needles, quoted[1:])
		}
	}
	return needles
}

// rulesOut reports whether line surely does not match. One that looks torn or newer might have, so it is let through.
func (p prefilter) rulesOut(line []byte) bool {
	return bytes.HasPrefix(line, linePrefix) && line[len(line)-1] == '}' &&
		slices.ContainsFunc(p, func(needle []byte) bool { return !bytes.Contains(line, needle) })
}

package page

import (
	"cmp"
	"context"
	"time"

	"sweeper/sweep/resource"
	"sweeper/sweep/state"
)

const (
	activityDays = 30
	day          = 24 * time.Hour
)

// Activity is what the history says of the last 30 days. The zero Activity shows as none.
type Activity struct {
	// Days are in UTC, oldest first, and end with today.
	Days []Day
	// Rules counts deletions by the rule or named target that asked for them.
	Rules map[string]int
	// Incomplete is set if part of the history could not be read.
	Incomplete bool
}

// Day is one day's deletions.
type Day struct {
	Date    time.Time
	Deleted int
}

// ReadActivity counts the deletes that succeeded. With an error, it still returns all that could be read.
func ReadActivity(ctx context.Context, store *state.Store, now time.Time) (Activity, error) {
	type subject struct {
		resource.Target
		resource.Key
	}
	type deletion struct {
		day  int
		rule string
	}
	first := now.UTC().Truncate(day).AddDate(0, 0, 1-activityDays)
	// A delete may be accepted more than once, or be accepted and then fail, so each resource's last word counts.
	deletions := map[subject]deletion{}
	var firstErr error
	for event, err := range store.History(ctx, state.Filter{Since: first, Until: first.AddDate(0, 0, activityDays)}) {
		switch {
		case err != nil:
			firstErr = cmp.Or(firstErr, err)
		case event.Op != resource.Delete || event.Resource == nil:
		case event.Phase == resource.Succeeded:
			deletions[subject{event.Target, event.Resource.Key}] = deletion{int(event.Time.Sub(first) / day), event.Rule}
		case event.Phase == resource.Refused:
			delete(deletions, subject{event.Target, event.Resource.Key})
		}
	}
	activity := Activity{Days: make([]Day, activityDays), Rules: map[string]int{}, Incomplete: firstErr != nil}
	for i := range activity.Days {
		activity.Days[i].Date = first.AddDate(0, 0, i)
	}
	for _, d := range deletions {
		activity.Days[d.day].Deleted++
		activity.Rules[d.rule]++
	}
	return activity, firstErr
}

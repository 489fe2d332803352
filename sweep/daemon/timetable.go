package daemon

import (
	"time"

	"github.com/robfig/cron/v3"
)

const choresEvery = 24 * time.Hour

// timetable says when each kind of work is next due.
type timetable struct {
	schedule cron.Schedule
	// observeEvery is zero when observations are off.
	observeEvery             time.Duration
	run, observation, chores time.Time
	// owed is set from when a scheduled run falls due until it starts.
	owed bool
}

// runDue reports whether a scheduled time has come. However many have passed, they count as one.
func (t *timetable) runDue(now time.Time) bool {
	due, next := !now.Before(t.run), t.schedule.Next(now)
	// The second case is a clock that was set back.
	if due || next.Before(t.run) {
		t.run = next
	}
	return due
}

func (t *timetable) observationDue(now time.Time) bool {
	return t.observeEvery > 0 && elapsed(&t.observation, t.observeEvery, now)
}

func (t *timetable) choresDue(now time.Time) bool { return elapsed(&t.chores, choresEvery, now) }

func elapsed(next *time.Time, interval time.Duration, now time.Time) bool {
	due := !now.Before(*next)
	if due {
		*next = now.Add(interval)
	}
	return due
}

func (t *timetable) untilNext(now time.Time) time.Duration {
	if t.observeEvery > 0 {
		return min(t.run.Sub(now), t.observation.Sub(now))
	}
	return t.run.Sub(now)
}

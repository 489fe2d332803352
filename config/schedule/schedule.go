// Package schedule reads cron expressions, and keeps them right across clock changes.
package schedule

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Minimal images have no zone files.

	"github.com/robfig/cron/v3"
	"github.com/xhit/go-str2duration/v2"
)

const (
	cronFields = 5
	everyHour  = 1<<24 - 1
)

// Parse reads five cron fields, a descriptor such as @daily, or @every and a duration.
// Times of day are those of zone, or of UTC if zone is nil. One that a clock change skips
// comes just after the gap, and one that it repeats comes once, unless every hour is named.
func Parse(spec string, zone *time.Location) (cron.Schedule, error) {
	fields := strings.Fields(spec)
	switch {
	case strings.Contains(spec, "TZ="):
		return nil, fmt.Errorf("%q names a time zone; set daemon.timezone instead", spec)
	case len(fields) > 0 && fields[0] == "@every":
		return parseInterval(spec, strings.Join(fields[1:], " "))
	case len(fields) == cronFields:
		fields[cronFields-1] = sundayAsZero(fields[cronFields-1])
	}
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	calendar, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, fmt.Errorf(`%q is not a schedule such as "0 3 * * *" or "@every 6h": %q`, spec, err.Error())
	}
	calendar.Location = time.UTC
	// The library looks five years ahead, which from here takes in a leap day.
	if calendar.Next(time.Unix(0, 0)).IsZero() {
		return nil, fmt.Errorf("%q names a date that never comes", spec)
	}
	return zoned{calendar: *calendar, zone: cmp.Or(zone, time.UTC)}, nil
}

func parseInterval(spec, length string) (cron.Schedule, error) {
	interval, err := str2duration.ParseDuration(length)
	if err != nil || interval < time.Second {
		return nil, fmt.Errorf(`%q needs a duration of at least 1s, as in "@every 6h"`, spec)
	}
	return cron.Every(interval), nil
}

var (
	endsOnSeven = regexp.MustCompile(`^(?:(\w+)-)?7(?:/([1-9]\d?))?$`)
	dayNames    = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

// sundayAsZero rewrites a weekday field without the 7 that crontab allows and the library does not.
func sundayAsZero(weekdays string) string {
	const seven = 7
	var days []string
	for item := range strings.SplitSeq(weekdays, ",") {
		parts := endsOnSeven.FindStringSubmatch(item)
		if parts == nil {
			days = append(days, item)
			continue
		}
		first, err := strconv.Atoi(cmp.Or(parts[1], "7"))
		if err != nil {
			first = slices.Index(dayNames, strings.ToLower(parts[1]))
		}
		if first < 0 || first > seven {
			return weekdays
		}
		step, _ := strconv.Atoi(cmp.Or(parts[2], "1")) // The expression admits only digits.
		for day := first; day <= seven; day += step {
			days = append(days, strconv.Itoa(day%seven))
		}
	}
	return strings.Join(days, ",")
}

// zoned is a calendar in a time zone. The calendar itself is in UTC, where no clock changes,
// and stands for readings of the zone's wall clock.
type zoned struct {
	calendar cron.SpecSchedule
	zone     *time.Location
}

// Next returns the first run later than after, in after's location.
func (z zoned) Next(after time.Time) time.Time {
	if z.calendar.Hour&everyHour == everyHour {
		hourly := z.calendar
		hourly.Location = z.zone
		return hourly.Next(after.In(z.zone)).In(after.Location())
	}
	reading := after.UTC().Add(z.offsetAt(after))
	for {
		if reading = z.calendar.Next(reading); reading.IsZero() {
			return time.Time{}
		}
		if run := z.firstReaches(reading); run.After(after) {
			return run.In(after.Location())
		}
	}
}

// firstReaches is the first instant at which the wall clock shows reading, or has jumped past it.
func (z zoned) firstReaches(reading time.Time) time.Time {
	const day = 24 * time.Hour
	earlier, later := z.offsetAt(reading.Add(-day)), z.offsetAt(reading.Add(day))
	for _, offset := range []time.Duration{earlier, later} {
		if instant := reading.Add(-offset); z.offsetAt(instant) == offset {
			return instant
		}
	}
	jump, _ := reading.Add(-earlier).In(z.zone).ZoneBounds()
	return jump
}

func (z zoned) offsetAt(instant time.Time) time.Duration {
	_, seconds := instant.In(z.zone).Zone()
	return time.Duration(seconds) * time.Second
}

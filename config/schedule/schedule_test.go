package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNextRuns(t *testing.T) {
	const newYork, layout = "America/New_York", "2006-01-02 15:04 -0700"
	for _, c := range []struct {
		name, spec, zone, after string
		want                    []string
	}{
		{"skipped", "30 2 * * *", newYork, "2026-03-07 12:00 -0500", []string{"2026-03-08 03:00 -0400", "2026-03-09 02:30 -0400"}},
		{"several skipped", "0,30 2,3 * * *", newYork, "2026-03-08 01:59 -0500", []string{"2026-03-08 03:00 -0400", "2026-03-08 03:30 -0400"}},
		{"repeated", "30 1 * * *", newYork, "2026-10-31 12:00 -0400", []string{"2026-11-01 01:30 -0400", "2026-11-02 01:30 -0500"}},
		{"asked in the repeat", "30 1 * * *", newYork, "2026-11-01 01:10 -0500", []string{"2026-11-02 01:30 -0500"}},
		{"hourly in autumn", "30 * * * *", newYork, "2026-11-01 01:00 -0400", []string{"2026-11-01 01:30 -0400", "2026-11-01 01:30 -0500", "2026-11-01 02:30 -0500"}},
		{"hourly in spring", "@hourly", newYork, "2026-03-08 01:00 -0500", []string{"2026-03-08 03:00 -0400", "2026-03-08 04:00 -0400"}},
		{"midnight skipped", "@daily", "America/Santiago", "2026-09-05 12:00 -0400", []string{"2026-09-06 01:00 -0300", "2026-09-07 00:00 -0300"}},
		{"half an hour skipped", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03 12:00 +1030", []string{"2026-10-04 02:30 +1100", "2026-10-05 02:15 +1100"}},
		{"leap day", "0 0 29 2 *", "UTC", "2026-01-01 00:00 +0000", []string{"2028-02-29 00:00 +0000"}},
		{"interval", " @every  1d ", newYork, "2026-03-07 12:00 -0500", []string{"2026-03-08 13:00 -0400"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			zone, err := time.LoadLocation(c.zone)
			require.NoError(t, err)
			runs, err := Parse(c.spec, zone)
			require.NoError(t, err)
			at, err := time.Parse(layout, c.after)
			require.NoError(t, err)
			for _, want := range c.want {
				at = runs.Next(at.UTC())
				assert.Equal(t, want, at.In(zone).Format(layout))
			}
		})
	}
}

func TestSevenIsSunday(t *testing.T) {
	for typed, same := range map[string]string{
		"7": "0", "1,7": "0,1", "5-7": "0,5,6", "FRI-7": "0,5,6", "1-7/2": "0,1,3,5", "2-7/2": "2,4,6", "0-7": "0-6", "*/7": "0",
	} {
		got, err := Parse("0 3 * * "+typed, nil)
		require.NoError(t, err)
		want, err := Parse("0 3 * * "+same, nil)
		require.NoError(t, err)
		assert.Equal(t, want, got, typed)
	}
}

func TestRefusals(t *testing.T) {
	for spec, want := range map[string]string{
		"CRON_TZ=UTC":      "timezone",
		"TZ=UTC 0 3 * * *": "timezone",
		"0 3 30 2 *":       "never comes",
		"":                 "not a schedule",
		"0 0 3 * * *":      "not a schedule",
		"0 3 * * 8":        "not a schedule",
		"0 3 * * 9-7":      "not a schedule",
		"@every":           "at least 1s",
		"@every 6":         "at least 1s",
		"@every -1h":       "at least 1s",
	} {
		_, err := Parse(spec, time.UTC)
		assert.ErrorContains(t, err, want, spec)
	}
}

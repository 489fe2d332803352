package config

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"0s": 0, "1h30m": 90 * time.Minute, "1.5d": 36 * time.Hour} {
		got, err := ParseDuration(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "0", "+0", "-0", "24", "1h30", "-1h", "1M", "2 hours", "999999999d"} {
		_, err := ParseDuration(text)
		assert.Error(t, err, text)
	}
}

func FuzzParseDuration(f *testing.F) {
	f.Add("1d2.5h")
	f.Add("0")
	f.Fuzz(func(t *testing.T, text string) {
		duration, err := ParseDuration(text)
		if err != nil {
			return
		}
		require.GreaterOrEqual(t, duration, time.Duration(0))
		require.Regexp(t, `[smhdw]$`, text)
		if standard, err := time.ParseDuration(text); err == nil {
			require.Equal(t, standard, duration)
		}
	})
}

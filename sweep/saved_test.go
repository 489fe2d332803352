package sweep_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/sim"
)

func savedPlan(t testing.TB) (*sweep.Result, []byte) {
	f := newFixture(t, sim.Options{})
	f.Network("tf-acc-1")
	f.Add(sim.Function{Name: "tf-acc-fn"})
	result := f.plan(everythingRule)
	data, err := result.Save()
	require.NoError(t, err)
	return result, data
}

func TestSavedPlan(t *testing.T) {
	result, data := savedPlan(t)
	for name, file := range map[string]string{"as written": string(data), "saved on Windows": "\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n")} {
		saved, err := sweep.ReadSavedPlan(strings.NewReader(file))
		require.NoError(t, err, name)
		require.Equal(t, result.Consent(), saved.Consent(), name)
	}
	for file, complaint := range map[string]string{
		"":                                  "not a saved plan",
		`{"schema": 1, "resources": []}`:    "plan --out",
		`{"sweeper_plan": 2}`:               "newer Sweeper",
		`{"sweeper_plan": 1, "extra": 1}`:   "extra",
		string(data[:len(data)/2]):          "not a saved plan",
		strings.Repeat("[", 1_000_000):      "not a saved plan",
		`{"sweeper_plan":1,"regions":[{}]}`: "damaged",
	} {
		_, err := sweep.ReadSavedPlan(strings.NewReader(file))
		require.ErrorContains(t, err, complaint)
	}
}

// FuzzSavedPlan checks that whatever is accepted allows no more resources than the file spells out.
func FuzzSavedPlan(f *testing.F) {
	_, data := savedPlan(f)
	f.Add(data)
	f.Add([]byte(`{"sweeper_plan":1,"targets":{"tags":["a=b"]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		saved, err := sweep.ReadSavedPlan(bytes.NewReader(data))
		if err != nil {
			return
		}
		consent := saved.Consent()
		require.NotNil(t, consent, "nil would allow everything")
		for _, allowed := range consent {
			require.NotNil(t, allowed, "nil would allow everything")
			require.LessOrEqual(t, len(allowed), bytes.Count(data, []byte("{")))
		}
	})
}

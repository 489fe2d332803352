package report_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAReportThatCannotBeWrittenIsAnError(t *testing.T) {
	for name, write := range everyOutput("name", report.Options{}) {
		require.ErrorIs(t, write(fullDisk{}), syscall.ENOSPC, name)
	}
}

func TestEmptyJSONHasListsAndNoNulls(t *testing.T) {
	for list, format := range map[string]func(io.Writer, *sweep.Result) error{
		"resources": report.JSON, "explanations": report.ExplanationJSON, "quotas": report.QuotasJSON,
	} {
		out := writer(func(w io.Writer) error { return format(w, &sweep.Result{}) }).text(t)
		var document map[string]any
		require.NoError(t, json.Unmarshal([]byte(out), &document))
		require.EqualValues(t, 1, document["schema"])
		require.Equal(t, []any{}, document[list])
		require.Equal(t, []any{}, document["errors"])
		require.NotContains(t, out, "null")
	}
}

func TestMarkdownFitsAJobSummaryAndSaysWhatItLeftOut(t *testing.T) {
	manyRegions, manyFaults := &sweep.Result{}, resultOf()
	for i := range 1700 {
		target, words := resource.Target{Account: fmt.Sprintf("%012d", i), Region: home.Region}, strings.Repeat("word ", 200)
		manyRegions.Regions = append(manyRegions.Regions, &sweep.Region{Target: target, Rows: rows(1, resource.VPC, resource.Blocked, words)})
		manyFaults.Errors = append(manyFaults.Errors, sweep.Fault{Target: target, Message: words + target.Account})
	}
	for name, result := range map[string]*sweep.Result{"regions": manyRegions, "faults": manyFaults} {
		t.Run(name, func(t *testing.T) {
			out := render(t, report.Markdown, result, report.Options{})
			require.Less(t, len(out), 1<<20)
			require.Contains(t, out[:200], "1,700")
			require.Contains(t, out[len(out)-200:], "--output json")
		})
	}
}

func TestHistoryShowsEachWriteOnceAndOwnsUpToUnansweredOnes(t *testing.T) {
	event := func(id string, phase resource.Phase) resource.Event {
		return resource.Event{Target: home, Phase: phase, Resource: &resource.Resource{Key: key(resource.Subnet, id)}}
	}
	out := writer(func(w io.Writer) error {
		_, err := report.History(w, events(
			event("subnet-0a", resource.Started), event("subnet-0b", resource.Started), event("subnet-0c", resource.Started),
			event("subnet-0c", resource.Refused), event("subnet-0a", resource.Succeeded)), report.Options{})
		return err
	}).text(t)
	require.Equal(t, 3, strings.Count(out, "subnet-0"))
	for _, want := range []string{`subnet-0a.*succeeded`, `subnet-0b.*result unknown`, `subnet-0c.*failed`} {
		require.Regexp(t, want, out)
	}
}

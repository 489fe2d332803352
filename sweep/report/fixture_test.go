package report_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/plan"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

var home = resource.Target{Account: "111122223333", Region: "us-west-2"}

func key(kind resource.Kind, id string) resource.Key {
	return resource.Key{Ref: resource.Ref{Kind: kind, ID: id}}
}

// rows returns n matched resources of one VPC, which are alike.
func rows(n int, kind resource.Kind, outcome resource.Outcome, reason string) []sweep.Row {
	list := make([]sweep.Row, n)
	for i := range list {
		list[i] = sweep.Row{Key: key(kind, fmt.Sprintf("id-%05d", i)), VPC: "vpc-0a", Rule: "tests", Matched: true, Outcome: outcome, Reason: reason}
	}
	return list
}

func resultOf(list ...sweep.Row) *sweep.Result {
	return &sweep.Result{Regions: []*sweep.Region{{Target: home, Rows: list}}}
}

func events(list ...resource.Event) report.Events {
	return func(yield func(resource.Event, error) bool) {
		for _, e := range list {
			if !yield(e, nil) {
				return
			}
		}
	}
}

type writer func(io.Writer) error

func (write writer) text(t testing.TB) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, write(&out))
	return out.String()
}

func render(t testing.TB, format func(io.Writer, *sweep.Result, report.Options) error, result *sweep.Result, options report.Options) string {
	t.Helper()
	return writer(func(w io.Writer) error { return format(w, result, options) }).text(t)
}

// everyOutput puts text wherever AWS, a tag or a config could, and returns each way of writing it.
func everyOutput(text string, options report.Options) map[string]writer {
	tainted := &resource.Resource{
		Key: key(resource.Interface, text), Name: text, Description: text, Tags: map[string]string{text: text},
		Status: "DELETE_FAILED", Trouble: text,
	}
	remedy := &sweep.Remedy{Command: []string{"sweeper", "sweep", text}, Owners: []resource.Ref{tainted.Ref}}
	cause := plan.Obstacle{Decision: plan.Decision{Resource: tainted, Outcome: resource.Blocked, Reason: text}, Cause: true}
	top := plan.Obstacle{Decision: cause.Decision, Obstacles: []plan.Obstacle{cause}}
	region := &sweep.Region{
		Target: home, AccountName: text, Identity: text,
		Quotas:       []sweep.Usage{{Kind: resource.VPC, Zone: text, Used: 1, Limit: 5}},
		EmptyVPCs:    []sweep.EmptyVPC{{ID: "vpc-0b", Name: text}},
		Explanations: []sweep.Explanation{{Obstacle: top, Remedy: remedy}, {Obstacle: top}},
	}
	for _, outcome := range []resource.Outcome{resource.Planned, resource.Young, resource.Blocked, resource.Failed} {
		row := sweep.Row{
			Key: tainted.Key, Name: text, Description: text, VPC: "vpc-0a", VPCName: text,
			Rule: text + "!", Matched: true, Outcome: outcome, Reason: text, Remedy: remedy,
		}
		region.Rows = append(region.Rows, row)
		row.Stack = text
		region.Rows = append(region.Rows, row)
	}
	faults := []sweep.Fault{{Target: home, Message: text}}
	result := &sweep.Result{
		Named: plan.Named{IDs: []string{text}}, State: text, Regions: []*sweep.Region{region},
		Errors: faults, Warnings: faults, Unmatched: []string{text},
	}
	history := events(resource.Event{Time: time.Unix(0, 0), Target: home, Phase: resource.Refused, Identity: text, Rule: text, Resource: tainted, Error: text})
	return map[string]writer{
		"text":         func(w io.Writer) error { return report.Text(w, result, options) },
		"markdown":     func(w io.Writer) error { return report.Markdown(w, result, options) },
		"explain":      func(w io.Writer) error { return report.Explanation(w, result, options) },
		"quotas":       func(w io.Writer) error { return report.Quotas(w, result, options) },
		"history":      func(w io.Writer) error { _, err := report.History(w, history, options); return err },
		"report json":  func(w io.Writer) error { return report.JSON(w, result) },
		"explain json": func(w io.Writer) error { return report.ExplanationJSON(w, result) },
		"quotas json":  func(w io.Writer) error { return report.QuotasJSON(w, result) },
		"history json": func(w io.Writer) error { _, err := report.HistoryJSON(w, history); return err },
	}
}

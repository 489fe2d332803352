package report

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/resource"
)

// Events is history as the store yields it.
type Events = iter.Seq2[resource.Event, error]

// History writes one entry for each write to AWS, and returns what could not be read.
func History(w io.Writer, events Events, options Options) ([]sweep.Fault, error) {
	type write struct {
		resource.Target
		resource.Key
		op resource.Op
	}
	p, unanswered, shown := newPrinter(w, options), map[write][]resource.Event{}, 0
	faults := readable(events, func(e resource.Event) {
		key := write{e.Target, e.Resource.Key, e.Op}
		switch waiting := unanswered[key]; {
		case e.Phase == resource.Started:
			unanswered[key] = append(waiting, e)
			return
		case len(waiting) > 1:
			unanswered[key] = waiting[:len(waiting)-1]
		default:
			delete(unanswered, key)
		}
		p.event(e)
		shown++
	})
	if len(unanswered) > 0 && shown > 0 {
		p.println()
		p.paragraph("", color.Reset, "These have no recorded answer. Their run was killed, or is still at work:")
	}
	for _, e := range slices.SortedFunc(slices.Values(lo.Flatten(lo.Values(unanswered))), func(a, b resource.Event) int { return a.Time.Compare(b.Time) }) {
		p.event(e)
		shown++
	}
	if shown == 0 {
		for _, note := range options.Notes {
			p.paragraph("", color.Reset, note)
		}
	}
	p.faults(&sweep.Result{Errors: faults})
	return faults, p.out.Flush()
}

func readable(events Events, each func(resource.Event)) (faults []sweep.Fault) {
	for e, err := range events {
		if err != nil {
			faults = append(faults, sweep.Fault{Message: err.Error()})
		} else {
			each(e)
		}
	}
	return faults
}

var phaseColors = map[resource.Phase]color.Attribute{resource.Succeeded: color.FgGreen, resource.Refused: color.FgRed, resource.Started: color.FgYellow, resource.Unanswered: color.FgYellow, resource.Needless: color.Faint}

func (p *printer) event(e resource.Event) {
	r := e.Resource
	phase := lo.Ternary(e.Phase == resource.Started, "sent, result unknown", strings.ReplaceAll(string(e.Phase), "-", " "))
	p.println(e.Time.UTC().Format(time.RFC3339), "  ", Clean(e.Account+" "+e.Region), "  ",
		p.paint(color.Bold, strings.TrimSpace(fmt.Sprintf("%s %s %s  %s", e.Op, Noun(r.Kind), r.ID, r.DisplayName()))), "  ", p.paint(phaseColors[e.Phase], phase))
	details := []string{"by " + e.Identity, "for " + lo.Ternary(strings.HasPrefix(e.Rule, "--") || e.Rule == r.ID, "", "rule ") + e.Rule}
	if r.VPC != "" {
		details = append(details, "in "+r.VPC)
	}
	if len(e.With) > 0 {
		details = append(details, "with "+strings.Join(ids(e.With), ", "))
	}
	p.println("    ", p.paint(color.Faint, strings.Join(lo.Compact(append(details, e.Error)), "; ")))
}

// HistoryJSON writes every event, with the resource as it was.
func HistoryJSON(w io.Writer, events Events) ([]sweep.Fault, error) {
	out := &jsonStream{Writer: bufio.NewWriter(w)}
	out.open("events")
	faults := readable(events, func(e resource.Event) { out.element(e) })
	return faults, out.close(struct {
		Errors []sweep.Fault `json:"errors"`
	}{orEmpty(faults)})
}

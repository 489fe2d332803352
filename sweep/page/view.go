package page

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

// The most that each list shows, so that the page's size does not grow with the estate's.
const (
	faultsShown   = 10
	rulesShown    = 8
	accountsShown = 200
)

// outcomes are in the order of the tiles and of the accounts' columns.
var outcomes = []resource.Outcome{
	resource.Deleted, resource.Planned, resource.Draining, resource.Young, resource.Blocked, resource.Failed, resource.Protected,
}

// view is all that the template shows.
type view struct {
	Result *sweep.Result
	// Status is nil except on the daemon's page.
	Status           *Status
	Summary          string
	Outcomes         []resource.Outcome
	Totals           tally
	Errors, Warnings top[string]
	Stuck            top[entry]
	Going, Staying   top[entry]
	Quotas           top[regionQuotas]
	Chart            chart
	Rules            top[ruleBar]
	Accounts         top[*account]

	now time.Time
}

// top is the start of a list that may be long.
type top[T any] struct {
	Shown       []T
	More, Total int
}

func topOf[T any](all []T, limit int) top[T] {
	return top[T]{Shown: lo.Slice(all, 0, limit), More: max(len(all)-limit, 0), Total: len(all)}
}

// tally counts resources, a VPC's own defaults aside.
type tally map[resource.Outcome]int

type account struct {
	ID, Name        string
	Regions, Errors int
	Counts          tally
}

// ruleBar is how much one rule has leaked: what was deleted, and what it matches that is still there.
type ruleBar struct {
	Name              string
	Deleted, Standing int
	// The widths are percentages of the longest bar.
	DeletedWidth, TotalWidth int
}

func newView(result *sweep.Result, activity Activity, status *Status, now time.Time) *view {
	v := &view{
		Result: result, Status: status, now: now, Outcomes: outcomes,
		Errors: topOf(report.Faults(result.Errors), faultsShown), Warnings: topOf(report.Faults(result.Warnings), faultsShown),
		Quotas: fullestRegions(result), Chart: newChart(activity), Rules: leakiestRules(result, activity),
	}
	if status == nil {
		v.Summary = report.Summary(result)
	}
	v.countAccounts()
	v.listEntries()
	return v
}

// Clock writes a time in the page's zone.
func (v *view) Clock(t time.Time) string {
	return t.In(v.now.Location()).Format("Mon 2 Jan 2006, 15:04 MST")
}

// Relative says how far a time is from the page's own: "3 hours ago", "in 5 minutes".
func (v *view) Relative(t time.Time) string {
	switch span := v.Span(t); {
	case span == "now":
		return span
	case t.After(v.now):
		return "in " + span
	default:
		return span + " ago"
	}
}

// Span is Relative without its direction.
func (v *view) Span(t time.Time) string { return strings.TrimSpace(humanize.RelTime(t, v.now, "", "")) }

func (v *view) countAccounts() {
	accounts := map[string]*account{}
	find := func(id string) *account {
		if accounts[id] == nil {
			accounts[id] = &account{ID: id, Counts: tally{}}
		}
		return accounts[id]
	}
	v.Totals = tally{}
	for _, region := range v.Result.Regions {
		a := find(region.Account)
		a.Name, a.Regions = region.AccountName, a.Regions+1
		for i := range region.Rows {
			if row := &region.Rows[i]; !row.BuiltIn {
				a.Counts[row.Outcome]++
				v.Totals[row.Outcome]++
			}
		}
	}
	for _, fault := range v.Result.Errors {
		if fault.Account != "" {
			find(fault.Account).Errors++
		}
	}
	sorted := lo.Values(accounts)
	slices.SortFunc(sorted, func(a, b *account) int {
		return cmp.Or(b.Errors-a.Errors, b.Counts[resource.Failed]-a.Counts[resource.Failed],
			b.Counts[resource.Blocked]-a.Counts[resource.Blocked], cmp.Compare(a.ID, b.ID))
	})
	v.Accounts = topOf(sorted, accountsShown)
}

func leakiestRules(result *sweep.Result, activity Activity) top[ruleBar] {
	standing := map[string]int{}
	for _, row := range result.Rows() {
		if !row.BuiltIn && row.Outcome != resource.Deleted && row.Outcome != resource.Protected {
			standing[row.Rule]++
		}
	}
	bars := lo.Map(lo.Compact(lo.UniqKeys(standing, activity.Rules)), func(name string, _ int) ruleBar {
		return ruleBar{Name: name, Deleted: activity.Rules[name], Standing: standing[name]}
	})
	slices.SortFunc(bars, func(a, b ruleBar) int {
		return cmp.Or(b.Deleted+b.Standing-a.Deleted-a.Standing, cmp.Compare(a.Name, b.Name))
	})
	for i := range bars {
		bar, longest := &bars[i], bars[0].Deleted+bars[0].Standing
		bar.DeletedWidth, bar.TotalWidth = percent(bar.Deleted, longest), percent(bar.Deleted+bar.Standing, longest)
	}
	return topOf(bars, rulesShown)
}

// percent rounds up, so that anything above zero can be seen.
func percent(part, whole int) int {
	whole = max(whole, 1)
	return min((part*100+whole-1)/whole, 100)
}

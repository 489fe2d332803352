package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/kinds"
	"sweeper/sweep/plan"
	"sweeper/sweep/resource"
)

// section is what a report says about one VPC or failed stack, or about a region's other resources.
type section struct {
	title string
	lines []line
}

// line is one resource, or several alike.
type line struct {
	outcome        resource.Outcome
	what, who, why string
	stays          bool
	remedy         *sweep.Remedy
	position       int
}

// linesPerKind is how many lines of one kind and outcome a section shows before it counts the rest.
const linesPerKind = 8

// layout turns a region's rows into sections: first those where something goes.
type layout struct {
	verbose, named bool
	now            time.Time
}

func newLayout(result *sweep.Result, options Options) layout {
	return layout{verbose: options.Verbose, named: !result.Named.IsEmpty(), now: result.Finished}
}

func (l layout) sections(region *sweep.Region) []section {
	rows := make([]*sweep.Row, 0, len(region.Rows))
	for i := range region.Rows {
		if row := &region.Rows[i]; l.verbose || !row.BuiltIn || row.Matched && row.Outcome == resource.Protected {
			rows = append(rows, row)
		}
	}
	return lo.Map(lo.PartitionBy(rows, title), func(rows []*sweep.Row, _ int) section {
		return section{title: title(rows[0]), lines: l.lines(rows)}
	})
}

func title(row *sweep.Row) string {
	if row.Stack != "" {
		return "stack " + row.Stack
	}
	return cmp.Or(strings.TrimSpace(row.VPC+"  "+row.VPCName), "in no VPC")
}

func (l layout) lines(rows []*sweep.Row) []line {
	if l.verbose {
		return lo.Map(rows, func(row *sweep.Row, _ int) line { return l.line([]*sweep.Row{row}) })
	}
	rows, frozen := withoutFrozen(rows)
	type class struct {
		kind    resource.Kind
		outcome resource.Outcome
	}
	position := make(map[*sweep.Row]int, len(rows))
	for i, row := range rows {
		position[row] = i
	}
	var lines []line
	for _, members := range lo.PartitionBy(rows, func(row *sweep.Row) class { return class{row.Kind, row.Outcome} }) {
		alike := lo.PartitionBy(members, l.why)
		for _, same := range lo.Slice(alike, 0, linesPerKind) {
			lines = append(lines, l.line(same))
			lines[len(lines)-1].position = position[same[len(same)-1]]
		}
		if rest := lo.Flatten(lo.Drop(alike, linesPerKind)); len(rest) > 0 {
			lines = append(lines, line{
				outcome: rest[0].Outcome, what: Plural(rest[0].Kind, len(rest)), why: "for other reasons, which --verbose shows",
				position: position[members[len(members)-1]],
			})
		}
	}
	// A line stands where its last member does, which keeps the order of deletion.
	slices.SortStableFunc(lines, func(a, b line) int { return a.position - b.position })
	if len(frozen) > 0 {
		lines = append(lines, line{outcome: frozen[0].Outcome, what: count(len(frozen), "part"), who: "of that VPC, which stay with it"})
	}
	return lines
}

// withoutFrozen sets aside the parts that stay only because their VPC does.
func withoutFrozen(rows []*sweep.Row) (rest, frozen []*sweep.Row) {
	vpc, found := lo.Find(rows, func(row *sweep.Row) bool { return row.Kind == resource.VPC && stays(row) })
	if !found {
		return rows, nil
	}
	blockers := lo.Keyify(append(slices.Clip(vpc.Blockers), vpc.Ref))
	return lo.FilterReject(rows, func(row *sweep.Row, _ int) bool {
		role := kinds.Catalog()[row.Kind].Role
		part := role == resource.Part || row.Kind == resource.Subnet || row.Kind == resource.Group
		sameCause := len(row.Blockers) > 0 && lo.EveryBy(row.Blockers, func(blocker resource.Ref) bool { return lo.HasKey(blockers, blocker) })
		sameAge := row.Outcome == resource.Young && row.Eligible.Equal(vpc.Eligible)
		return !part || row.Outcome != vpc.Outcome || row.Remedy != nil || !sameCause && !sameAge
	})
}

func (l layout) line(alike []*sweep.Row) line {
	first := alike[0]
	out := line{outcome: first.Outcome, what: Noun(first.Kind), who: first.ID, why: l.why(first), stays: stays(first), remedy: first.Remedy}
	switch {
	case len(alike) > 1:
		out.what, out.who = Plural(first.Kind, len(alike)), fmt.Sprintf("%s and %d more", first.ID, len(alike)-1)
	case first.Name != "" && (first.Kind != resource.VPC || first.Stack != ""):
		out.who += "  " + first.Name
	case l.verbose && first.Description != "":
		out.who += "  " + first.Description
	}
	return out
}

func stays(row *sweep.Row) bool {
	return row.Outcome != resource.Planned && row.Outcome != resource.Deleted
}

// why leaves out what the layout already shows: that a part goes with its VPC, or that a leak is unused.
func (l layout) why(row *sweep.Row) string {
	switch {
	case row.Outcome == resource.Young:
		wait := max(row.Eligible.Sub(l.now), time.Second)
		wait = wait.Round(lo.Ternary(wait > 2*time.Minute, time.Minute, time.Second))
		return fmt.Sprintf("%s; eligible in %s, at %s", row.Reason, plan.Span(wait), row.Eligible.Local().Format("Jan 2 15:04 MST"))
	case stays(row):
		return row.Reason
	}
	why := row.Reason
	if !l.verbose {
		if row.Stack != "" && why == plan.GoesWith+title(row) {
			return "by CloudFormation"
		}
		for _, obvious := range []string{plan.Unused, plan.Asked, plan.GoesWith + row.VPC, plan.InTheWay + title(row)} {
			if rest, found := strings.CutPrefix(why, obvious); found && (rest == "" || rest[0] == ';') {
				why = strings.TrimPrefix(rest, "; ")
			}
		}
	}
	if row.Matched && !l.named {
		why = strings.TrimSuffix("rule "+row.Rule+"; "+why, "; ")
	}
	return why
}

// notes are what a report says after its sections and before its summary.
func notes(result *sweep.Result, options Options) []string {
	var notes []string
	var addresses []string
	for _, region := range result.Regions {
		for _, address := range region.LeftAllocated {
			addresses = append(addresses, address.ID+" ("+address.IP+")")
		}
	}
	if len(addresses) > 0 {
		notes = append(notes, "Left allocated, and billed, because a released address cannot be had back: "+someOf(addresses, "Elastic IP")+
			". A rule for elastic-ip would release such addresses.")
	}
	if result.Count(resource.Young) > 0 {
		notes = append(notes, "AWS does not say how long a network has been idle, so Sweeper counts from the first scan that finds it so, "+
			"and keeps those clocks in "+result.State+". Run again when they are due. "+
			"--min-age 0s would not wait, but also takes the empty networks of tests that are still running.")
	}
	return slices.Concat(notes, unmatched(result), options.Notes)
}

func unmatched(result *sweep.Result) []string {
	switch names := strings.Join(result.Unmatched, ", "); {
	case names == "":
		return nil
	case result.Named.IsEmpty():
		return []string{english.PluralWord(len(result.Unmatched), "Rule", "") + " " + names + " matched nothing."}
	default:
		return []string{"Nothing was found for " + names + " in " + lookedIn(result) + "."}
	}
}

func lookedIn(result *sweep.Result) string {
	return someOf(lo.Map(result.Regions, func(region *sweep.Region, _ int) string {
		return "account " + region.Account + ", region " + region.Region
	}), "region")
}

// closing is the summary, with what was scanned and how long it took.
func closing(result *sweep.Result) string {
	accounts := lo.UniqBy(result.Regions, func(region *sweep.Region) string { return region.Account })
	return fmt.Sprintf("%s (%s in %s, %s)", Summary(result), count(len(result.Regions), "region"), count(len(accounts), "account"),
		result.Finished.Sub(result.Started).Round(100*time.Millisecond))
}

// Package report writes results for people and for scripts. It decides nothing.
package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/kinds"
	"sweeper/sweep/resource"
)

// Clean makes text from AWS or from a user safe for one line of a terminal or a log.
// Control and direction characters are shown as escapes.
func Clean(text string) string {
	return replaceHidden(text, func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

func replaceHidden(text string, escape func(rune) string) string {
	if !strings.ContainsFunc(text, hidden) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if hidden(r) {
			clean.WriteString(escape(r))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

func hidden(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }

// Command is a line that is safe to paste into a shell.
func Command(words []string) string { return Clean(shellescape.QuoteCommand(words)) }

// Noun names a kind for people.
func Noun(kind resource.Kind) string { return kinds.Catalog().Noun(kind) }

// Plural counts resources of a kind: "1 VPC", "1,200 ENIs".
func Plural(kind resource.Kind, n int) string { return count(n, Noun(kind)) }

func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, noun+"s")
}

// Tally counts the resources with any of the outcomes: "3 VPCs, 41 ENIs". It is empty if there are none.
func Tally(result *sweep.Result, outcomes ...resource.Outcome) string {
	counts := map[resource.Kind]int{}
	for _, row := range result.Rows() {
		if !row.BuiltIn && slices.Contains(outcomes, row.Outcome) {
			counts[row.Kind]++
		}
	}
	// What counts against a quota comes first.
	counted := sweep.QuotaKinds()
	order := slices.Concat(counted, lo.Without(slices.Sorted(maps.Keys(counts)), counted...))
	return strings.Join(lo.FilterMap(order, func(kind resource.Kind, _ int) (string, bool) {
		return Plural(kind, counts[kind]), counts[kind] > 0
	}), ", ")
}

// Summary says what a pass came to.
func Summary(result *sweep.Result) string {
	verb, summary, going := "Would delete ", "Nothing to delete.", []resource.Outcome{resource.Planned, resource.Draining}
	if result.Deleting {
		verb, summary, going = "Deleted ", "Nothing was deleted.", []resource.Outcome{resource.Deleted}
	} else if len(result.Errors) > 0 {
		summary = "Nothing can be deleted as things stand."
	}
	if tally := Tally(result, going...); tally != "" {
		summary = verb + tally + "."
	}
	for _, outcome := range lo.Without(outcomeOrder, going...) {
		if tally := Tally(result, outcome); tally != "" {
			summary += " " + stayWords[outcome] + ": " + tally + "."
		}
	}
	if n := len(Faults(result.Errors)); n > 0 {
		summary += " " + count(n, "error") + "."
	}
	return Clean(summary)
}

// Failures makes one line of each reason for which deletes failed.
func Failures(result *sweep.Result) []string {
	var faults []sweep.Fault
	for region, row := range result.Rows() {
		if row.Outcome == resource.Failed {
			faults = append(faults, sweep.Fault{Target: region.Target, Message: row.Reason})
		}
	}
	return Faults(faults)
}

var (
	outcomeOrder = []resource.Outcome{resource.Failed, resource.Planned, resource.Draining, resource.Blocked, resource.Young, resource.Protected}
	stayWords    = map[resource.Outcome]string{
		resource.Failed: "Failed", resource.Planned: "Not reached", resource.Draining: "Draining",
		resource.Blocked: "Blocked", resource.Young: "Too young", resource.Protected: "Protected",
	}
)

// namesShown is how many accounts or regions a line names before it only counts the rest.
const namesShown = 5

// Faults makes one line of each distinct message, with all the places where it arose.
func Faults(faults []sweep.Fault) []string {
	return lo.Map(lo.PartitionBy(faults, func(f sweep.Fault) string { return f.Message }), func(same []sweep.Fault, _ int) string {
		accounts := places(same, func(f sweep.Fault, _ int) string { return f.Account })
		regions := places(same, func(f sweep.Fault, _ int) string { return f.Region })
		if len(regions) == 0 && len(accounts) == 1 {
			accounts[0] = "account " + accounts[0]
		}
		where := strings.Join(lo.Compact([]string{someOf(accounts, "account"), someOf(regions, "region")}), " in ")
		if targets := places(same, func(f sweep.Fault, _ int) string { return f.String() }); len(targets) < len(accounts)*len(regions) {
			where = someOf(targets, "region")
		}
		return Clean(strings.TrimPrefix(where+": "+same[0].Message, ": "))
	})
}

func places(faults []sweep.Fault, place func(sweep.Fault, int) string) []string {
	return lo.Compact(lo.Uniq(lo.Map(faults, place)))
}

func someOf(names []string, noun string) string {
	if len(names) <= namesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s (%s, ...)", count(len(names), noun), strings.Join(names[:namesShown-2], ", "))
}

// place names a region and its account.
func place(region *sweep.Region) string {
	if region.AccountName == "" {
		return region.Account + " " + region.Region
	}
	return fmt.Sprintf("%s (%s) %s", region.Account, region.AccountName, region.Region)
}

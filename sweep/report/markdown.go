package report

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"sweeper/sweep"
)

// markdownBudget keeps a report under the 1 MiB that a job summary may have.
const markdownBudget = 900 << 10

var backticks = regexp.MustCompile("`+")

// plain is text that means nothing to a renderer. Full stops count only where they cannot make a link.
var plain = regexp.MustCompile(`^(?:[A-Za-z0-9 ,;()'-]|[.:](?: |$))*$`)

// code makes text inert. Escapes alone would not stop a renderer from linking URLs, @names and #numbers.
func code(text string) string {
	if plain.MatchString(text) {
		return text
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + " " + Clean(text) + " " + fence
}

// cell is code inside a table, where a bar ends the cell even so, whatever precedes it.
func cell(text string) string { return strings.ReplaceAll(code(text), "|", "¦") }

// Markdown writes the report for a CI job's summary, with the summary first.
func Markdown(w io.Writer, result *sweep.Result, options Options) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## Sweeper\n\n%s\n\n", closing(result))
	omitted := 0
	add := func(text string) {
		if out.Len()+len(text) > markdownBudget {
			omitted++
		} else {
			out.WriteString(text)
		}
	}
	for _, fault := range Faults(result.Errors) {
		add("- **Error:** " + code(fault) + "\n")
	}
	for _, note := range append(Faults(result.Warnings), notes(result, options)...) {
		add("- " + code(note) + "\n")
	}
	l := newLayout(result, options)
	for _, region := range result.Regions {
		add(markdownRegion(region, l.sections(region)))
	}
	if omitted > 0 {
		fmt.Fprintf(&out, "\n%d more regions and notes did not fit in a job summary. `--output json` has everything.\n", omitted)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func markdownRegion(region *sweep.Region, sections []section) string {
	if len(sections) == 0 {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "\n### %s\n\n| Where | Outcome | What | Which | Why |\n|---|---|---|---|---|\n", code(place(region)))
	for _, s := range sections {
		where := cell(s.title)
		for _, l := range s.lines {
			why := cell(l.why)
			if l.remedy != nil {
				why += "<br>" + cell(remedyIntro(l.remedy)) + "<br>" + cell(Command(l.remedy.Command))
			}
			fmt.Fprintf(&out, "| %s | %s | %s | %s | %s |\n", where, l.outcome, cell(l.what), cell(l.who), why)
			where = ""
		}
	}
	return out.String()
}

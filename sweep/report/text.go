package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/samber/lo"

	"sweeper/sweep"
)

const outcomeWidth = len("protected")

// Text writes the report for a terminal: what goes, in order, what stays and why, and one summary.
func Text(w io.Writer, result *sweep.Result, options Options) error {
	p, l := newPrinter(w, options), newLayout(result, options)
	for _, region := range result.Regions {
		sections := l.sections(region)
		if len(sections) == 0 && result.Named.IsEmpty() {
			continue
		}
		p.heading(region, !result.Named.IsEmpty())
		whatWidth := 0
		for _, s := range sections {
			whatWidth = max(whatWidth, lo.Max(lo.Map(s.lines, func(l line, _ int) int { return len(l.what) })))
		}
		for _, s := range sections {
			p.println()
			p.println("  ", p.paint(color.Bold, s.title))
			for _, line := range s.lines {
				p.line(line, whatWidth)
			}
		}
		p.println()
	}
	for _, note := range notes(result, options) {
		p.paragraph("", color.Reset, note)
	}
	p.faults(result)
	if len(result.Regions) > 0 || len(result.Errors) == 0 {
		p.paragraph("", color.Bold, closing(result))
	}
	return p.out.Flush()
}

// line puts the reason beside the resource where that fits, and otherwise beneath it.
func (p *printer) line(l line, whatWidth int) {
	const margin = "    "
	indent := margin + strings.Repeat(" ", outcomeWidth+1)
	outcome := p.paint(outcomeColors[l.outcome], fmt.Sprintf("%-*s ", outcomeWidth, l.outcome))
	subject := Clean(fmt.Sprintf("%-*s  %s", whatWidth, l.what, l.who))
	emphasis := lo.Ternary(l.stays, color.Reset, color.Faint)
	if l.why == "" || !l.stays && len(indent)+len(subject)+len(l.why)+2 <= cmp.Or(p.Width, 120) {
		p.println(margin, outcome, subject, lo.Ternary(l.why == "", "", "  "+p.paint(emphasis, l.why)))
	} else {
		p.println(margin, outcome, subject)
		p.paragraph(indent+"  ", emphasis, l.why)
	}
	if l.remedy != nil {
		p.remedy(indent+"  ", l.remedy)
	}
}

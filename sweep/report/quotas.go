package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/resource"
)

const barWidth = 20

// Quotas draws each region's quota use.
func Quotas(w io.Writer, result *sweep.Result, options Options) error {
	p := newPrinter(w, options)
	for _, region := range result.Regions {
		p.heading(region, false)
		for _, usage := range region.Quotas {
			p.usage(usage)
		}
		if len(region.EmptyVPCs) > 0 {
			names := lo.Map(region.EmptyVPCs, func(vpc sweep.EmptyVPC, _ int) string {
				return vpc.ID + lo.Ternary(vpc.Name == "", "", " ("+vpc.Name+")")
			})
			p.paragraph("  ", color.FgYellow, "Empty, but matched by no rule: "+strings.Join(names, ", "))
		}
		p.println()
	}
	for _, note := range options.Notes {
		p.paragraph("", color.Bold, note)
	}
	p.faults(result)
	return p.out.Flush()
}

// usage draws what stays solid, what a sweep would free shaded, and the room left as dots.
func (p *printer) usage(u sweep.Usage) {
	cells := func(n int) int { return min((n*barWidth+max(u.Limit, 1)-1)/max(u.Limit, 1), barWidth) }
	used, staying := cells(u.Used), cells(u.Used-u.Freeable)
	attribute := lo.If(u.Share() >= 1, color.FgRed).ElseIf(u.Share() >= 0.8, color.FgYellow).Else(color.FgGreen)
	bar := p.paint(attribute, strings.Repeat("█", staying)+strings.Repeat("▒", used-staying)) + p.paint(color.Faint, strings.Repeat("·", barWidth-used))
	remarks := lo.Compact([]string{
		lo.Ternary(u.Freeable > 0, fmt.Sprintf("a sweep frees %d", u.Freeable), ""),
		lo.Ternary(u.Zone != "", "in "+u.Zone, ""),
		lo.Ternary(u.Assumed, "limit unread: AWS's default", ""),
	})
	p.println(fmt.Sprintf("  %-18s", Noun(u.Kind)+"s"), bar, fmt.Sprintf(" %5d of %-5d ", u.Used, u.Limit), Clean(strings.Join(remarks, "; ")))
}

// QuotasJSON is Quotas for scripts.
func QuotasJSON(w io.Writer, result *sweep.Result) error {
	type usage struct {
		resource.Target
		sweep.Usage
	}
	type emptyVPC struct {
		resource.Target
		sweep.EmptyVPC
	}
	rest := struct {
		EmptyVPCs []emptyVPC `json:"empty_unmatched_vpcs"`
		jsonOutcome
	}{[]emptyVPC{}, outcomeOf(result)}
	out := &jsonStream{Writer: bufio.NewWriter(w)}
	out.open("quotas")
	for _, region := range result.Regions {
		for _, u := range region.Quotas {
			out.element(usage{region.Target, u})
		}
		for _, vpc := range region.EmptyVPCs {
			rest.EmptyVPCs = append(rest.EmptyVPCs, emptyVPC{region.Target, vpc})
		}
	}
	return out.close(rest)
}

package report

import (
	"bufio"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/mitchellh/go-wordwrap"

	"sweeper/sweep"
	"sweeper/sweep/resource"
)

// Options shape the reports for people.
type Options struct {
	Verbose, Color bool
	// Width is the terminal's, or zero for lines that are never wrapped.
	Width int
	// Notes are added to those that the result gives rise to.
	Notes []string
}

// narrowest is the least room in which text is still wrapped beside what precedes it.
const narrowest = 36

// printer writes to a terminal. All text passes through Clean.
type printer struct {
	Options
	out *bufio.Writer
}

func newPrinter(w io.Writer, options Options) *printer { return &printer{options, bufio.NewWriter(w)} }

var outcomeColors = map[resource.Outcome]color.Attribute{
	resource.Planned: color.FgCyan, resource.Deleted: color.FgGreen, resource.Failed: color.FgRed, resource.Blocked: color.FgYellow,
	resource.Draining: color.FgMagenta, resource.Young: color.FgBlue, resource.Protected: color.FgBlue,
}

// paint cleans text, and colours it if colour is on.
func (p *printer) paint(attribute color.Attribute, text string) string {
	if !p.Color || attribute == color.Reset {
		return Clean(text)
	}
	brush := color.New(attribute)
	brush.EnableColor()
	return brush.Sprint(Clean(text))
}

// println writes painted text. An error shows when the printer is flushed.
func (p *printer) println(painted ...string) {
	_, _ = p.out.WriteString(strings.TrimRight(strings.Join(painted, ""), " ") + "\n")
}

// wrap cleans text and breaks it to fit beside an indent.
func (p *printer) wrap(indent int, text string) []string {
	if p.Width-indent < narrowest {
		return []string{Clean(text)}
	}
	return strings.Split(wordwrap.WrapString(Clean(text), uint(p.Width-indent)), "\n")
}

func (p *printer) paragraph(indent string, attribute color.Attribute, text string) {
	for _, wrapped := range p.wrap(len([]rune(indent)), text) {
		p.println(indent, p.paint(attribute, wrapped))
	}
}

func (p *printer) faults(result *sweep.Result) {
	for _, warning := range Faults(result.Warnings) {
		p.paragraph("", color.FgYellow, "warning: "+warning)
	}
	for _, fault := range Faults(result.Errors) {
		p.paragraph("", color.FgRed, "error: "+fault)
	}
}

func (p *printer) heading(region *sweep.Region, withIdentity bool) {
	if withIdentity {
		p.println(p.paint(color.Bold, place(region)), "  ", p.paint(color.Faint, "as "+region.Identity))
	} else {
		p.println(p.paint(color.Bold, place(region)))
	}
}

// remedy prints a command on a line of its own, never wrapped, so that it can be copied.
func (p *printer) remedy(indent string, remedy *sweep.Remedy) {
	p.paragraph(indent, color.Reset, remedyIntro(remedy))
	p.println(indent, "  ", p.paint(color.Bold, Command(remedy.Command)))
}

func remedyIntro(remedy *sweep.Remedy) string {
	if len(remedy.Owners) == 0 {
		return "This deletes it and what is in its way (it shows its plan, and asks first):"
	}
	owners := make([]string, len(remedy.Owners))
	for i, owner := range remedy.Owners {
		owners[i] = Noun(owner.Kind) + " " + owner.ID
	}
	return "If nobody needs " + someOf(owners, "resource") + ", this deletes that too (it shows its plan, and asks first):"
}

package notify

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"sweeper/sweep"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

// These keep a message within what Slack and Mattermost show whole.
const (
	linesShown = 8
	lineLength = 300
)

var sections = []struct {
	topic topic
	title string
}{
	{runError, "Errors"},
	{failedDelete, "Could not be deleted"},
	{fullQuota, "Quotas that stay full"},
	{blocked, "Blocked for over a day"},
}

// literal keeps text inside its code block, and from mentioning anyone.
// Slack's mentions need angle brackets; its lookalikes act on a bare @, which a zero-width space disarms.
var literal = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "`", "'", "@", "@\u200b")

// compose returns the message, or "" if there is nothing to tell.
func compose(result *sweep.Result, news []finding) string {
	if len(news) == 0 && result.Count(resource.Deleted) == 0 {
		return ""
	}
	var text strings.Builder
	switch {
	case result.Interrupted:
		text.WriteString("*Sweeper* was stopped part of the way. Deleted " + report.Tally(result, resource.Deleted) + ".")
	case result.Deleting:
		text.WriteString("*Sweeper*: " + report.Summary(result))
	default:
		text.WriteString("*Sweeper* found something that needs a person.")
	}
	writeSection(&text, "Deleted", lo.FilterMap(result.Regions, func(region *sweep.Region, _ int) (string, bool) {
		tally := report.Tally(&sweep.Result{Regions: []*sweep.Region{region}}, resource.Deleted)
		return region.String() + ": " + tally, tally != ""
	}))
	for _, section := range sections {
		writeSection(&text, section.title, report.Faults(lo.FilterMap(news, func(f finding, _ int) (sweep.Fault, bool) {
			return sweep.Fault{Target: f.Target, Message: f.detail}, f.Topic == section.topic
		})))
	}
	return text.String()
}

func writeSection(text *strings.Builder, title string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(text, "\n*%s*\n```\n", title)
	for _, line := range lo.Slice(lines, 0, linesShown) {
		text.WriteString(literal.Replace(lo.Ellipsis(report.Clean(line), lineLength)) + "\n")
	}
	if more := len(lines) - linesShown; more > 0 {
		fmt.Fprintf(text, "and %d more\n", more)
	}
	text.WriteString("```")
}

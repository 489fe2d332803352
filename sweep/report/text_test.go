package report_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"sweeper/sweep"
	"sweeper/sweep/plan"
	"sweeper/sweep/report"
	"sweeper/sweep/resource"
)

func TestAThousandLikeENIsAreOneLineUnlessVerbose(t *testing.T) {
	result := resultOf(rows(1000, resource.Interface, resource.Planned, plan.Unused)...)
	brief := render(t, report.Text, result, report.Options{})
	require.Regexp(t, `planned +1,000 ENIs`, brief)
	require.Equal(t, 1, strings.Count(brief, "planned"))
	require.Equal(t, 1000, strings.Count(render(t, report.Text, result, report.Options{Verbose: true}), "planned"))
}

func TestManyDifferentReasonsAreCutShortButAllCounted(t *testing.T) {
	list := rows(500, resource.Interface, resource.Blocked, "")
	for i := range list {
		list[i].Reason = fmt.Sprintf("owner number %d uses it", i)
	}
	out := render(t, report.Text, resultOf(list...), report.Options{})
	shown := strings.Count(out, "owner number")
	require.Less(t, shown, 20)
	require.Contains(t, out, fmt.Sprintf("%d ENIs", 500-shown))
	require.Contains(t, out, "--verbose")
}

func TestProseFitsTheTerminalAndACommandIsNeverWrapped(t *testing.T) {
	row := rows(1, resource.Subnet, resource.Blocked, strings.Repeat("a long reason ", 20))[0]
	row.Remedy = &sweep.Remedy{Command: strings.Fields("sweeper sweep" + strings.Repeat(" subnet-0123456789abcdef0", 5))}
	command := strings.Join(row.Remedy.Command, " ")
	out := render(t, report.Text, resultOf(row), report.Options{Width: 80})
	require.Contains(t, out, command+"\n")
	for line := range strings.SplitSeq(strings.ReplaceAll(out, command, ""), "\n") {
		require.LessOrEqual(t, len([]rune(line)), 80, line)
	}
}

func TestColourChangesNoText(t *testing.T) {
	colour, plain := regexp.MustCompile("\x1b\\[[0-9;]*m"), everyOutput("name", report.Options{})
	for name, write := range everyOutput("name", report.Options{Color: true}) {
		out := write.text(t)
		require.Equal(t, name != "markdown" && !strings.HasSuffix(name, "json"), colour.MatchString(out), name)
		require.Equal(t, strings.Fields(plain[name].text(t)), strings.Fields(colour.ReplaceAllString(out, "")), name)
	}
}

func TestASweepsSummaryCountsOnlyWhatIsGone(t *testing.T) {
	defaultGroup := rows(1, resource.Group, resource.Deleted, "")
	defaultGroup[0].BuiltIn = true
	result := resultOf(slices.Concat(
		rows(41, resource.Interface, resource.Deleted, ""), rows(3, resource.VPC, resource.Deleted, ""), defaultGroup,
		rows(2, resource.VPC, resource.Draining, ""), rows(5, resource.VPC, resource.Planned, ""), rows(7, resource.VPC, resource.Failed, ""))...)
	result.Deleting = true
	summary := report.Summary(result)
	require.Contains(t, summary, "Deleted 3 VPCs, 41 ENIs.")
	for _, staying := range []string{"Draining: 2 VPCs", "Not reached: 5 VPCs", "Failed: 7 VPCs"} {
		require.Contains(t, summary, staying)
	}
}

func TestOneFaultInManyPlacesIsOneShortLine(t *testing.T) {
	faults := []sweep.Fault{{Message: "stopped"}}
	for i := range 100 * 17 {
		faults = append(faults, sweep.Fault{Target: resource.Target{Account: fmt.Sprintf("%012d", i/17), Region: fmt.Sprintf("eu-west-%d", i%17)}, Message: "denied"})
	}
	lines := report.Faults(faults)
	require.Len(t, lines, 2)
	require.Equal(t, "stopped", lines[0])
	require.Regexp(t, `100 accounts.*17 regions.*denied$`, lines[1])
	require.Less(t, len(lines[1]), 160)
}

func TestAMergedFaultBlamesNoHealthyRegion(t *testing.T) {
	lines := report.Faults([]sweep.Fault{
		{Target: resource.Target{Account: "111122223333", Region: "eu-west-1"}, Message: "denied"},
		{Target: resource.Target{Account: "444455556666", Region: "us-west-2"}, Message: "denied"},
	})
	require.Regexp(t, `(?s)111122223333.*eu-west-1.*444455556666.*us-west-2`, strings.Join(lines, "\n"))
}

func TestQuotaBarsHaveOneWidth(t *testing.T) {
	for _, usage := range []sweep.Usage{{}, {Used: 1, Limit: 5000}, {Used: 5, Limit: 5, Freeable: 5}, {Used: 9, Limit: 5, Freeable: 2}, {Used: 3}} {
		usage.Kind = resource.VPC
		result := resultOf()
		result.Regions[0].Quotas = []sweep.Usage{usage}
		require.Regexp(t, fmt.Sprintf(` [█▒·]{20} +%d of`, usage.Used), render(t, report.Quotas, result, report.Options{}))
	}
}

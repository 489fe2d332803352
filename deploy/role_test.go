package deploy_test

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/stretchr/testify/require"

	"sweeper/config"
	"sweeper/sweep"
)

const roleTemplate = "cloudformation/role.yaml"

var update = flag.Bool("update", false, "rewrite the actions in "+roleTemplate)

func TestRoleGrantsWhatSweeperCalls(t *testing.T) {
	reads := sweep.Actions(config.Default(), true)
	writes := lo.Without(sweep.Actions(config.Default(), false), reads...)
	shipped, err := os.ReadFile(roleTemplate)
	require.NoError(t, err)

	want := withActions(t, withActions(t, string(shipped), "Read", reads), "Delete", writes)
	if *update {
		require.NoError(t, os.WriteFile(roleTemplate, []byte(want), 0o644))
		return
	}
	require.Equal(t, want, string(shipped), "run: go test ./deploy -update")
}

// withActions edits the template as text, which keeps its comments and layout.
func withActions(t *testing.T, template, sid string, actions []string) string {
	statement := regexp.MustCompile(`(?s)(- Sid: ` + sid + `\n.*?( +)Action:\n)(?: +- \w+:\w+\n)*`)
	found := statement.FindStringSubmatch(template)
	require.NotNil(t, found, "no statement %s", sid)

	item := found[2] + "  - "
	return strings.Replace(template, found[0], found[1]+item+strings.Join(actions, "\n"+item)+"\n", 1)
}

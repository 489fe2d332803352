//go:build interop

package interop

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestShippedFilesPassTheirOwnTools(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"cfn-lint --include-checks I --regions us-east-1 us-gov-west-1 cn-north-1 --template deploy/cloudformation/role.yaml",
		"promtool check rules deploy/prometheus/alerts.yaml",
		"promtool test rules deploy/prometheus/alerts_test.yaml",
		"actionlint deploy/github/sweeper.yml",
		"shellcheck .ci/* deploy/package/*.sh",
	} {
		t.Run(strings.Fields(command)[0], func(t *testing.T) {
			output, err := shell{dir: checkout}.command(t, "sh", "-c", command).CombinedOutput()
			require.NoError(t, err, "%s\n%s", command, output)
		})
	}
}

func TestUnitsAreValidAndConfined(t *testing.T) {
	t.Parallel()
	sh := shell{dir: t.TempDir()}
	units := []string{"sweeper.service", "sweeper-once.service", "sweeper-once.timer"}
	for _, name := range units {
		unit, err := os.ReadFile(filepath.Join(checkout, "systemd", name))
		require.NoError(t, err)
		// verify wants the program to exist.
		sh.write(t, name, strings.ReplaceAll(string(unit), "/usr/bin/sweeper", installed))
	}
	for _, name := range units {
		// A misspelt setting is only a warning.
		warnings, err := sh.command(t, "systemd-analyze", "verify", "./"+name).CombinedOutput()
		require.NoError(t, err, "%s", warnings)
		require.NotContains(t, string(warnings), "sweeper")
	}
	for _, name := range units[:2] {
		// The threshold is in tenths.
		lines := strings.Split(strings.TrimSpace(sh.run(t, "systemd-analyze", "security", "--offline=true", "--threshold=15", "./"+name)), "\n")
		t.Log(lines[len(lines)-1])
	}
}

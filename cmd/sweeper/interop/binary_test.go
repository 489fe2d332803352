//go:build interop || live

package interop

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const checkout = "../../.."

// installed is the binary as `go install` builds it, outside the checkout.
var installed string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "sweeper-interop-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	install := exec.Command("go", "install", "sweeper/cmd/sweeper")
	install.Env = append(os.Environ(), "GOBIN="+folder)
	if output, err := install.CombinedOutput(); err != nil {
		log.Panicf("go install: %v\n%s", err, output)
	}
	installed = filepath.Join(folder, "sweeper")
	m.Run()
}

// shell is where commands run. A nil env is that of the tests.
type shell struct {
	dir string
	env []string
}

func (s shell) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	require.NoError(t, cmd.Err, "run .ci/install-tools, then make interop")
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// run returns the standard output of a command that must succeed.
func (s shell) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(t, name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(t, cmd.Run(), "%s\n%s%s", cmd, &stdout, &stderr)
	return stdout.String()
}

func (s shell) write(t *testing.T, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

// reported is a line of the JSON report, with the names that users' scripts rely on.
type reported struct{ Account, Kind, ID, Outcome, Reason string }

// sweeper runs a plan or a sweep that must succeed.
func (s shell) sweeper(t *testing.T, args ...string) []reported {
	t.Helper()
	var report struct{ Resources []reported }
	require.NoError(t, json.Unmarshal([]byte(s.run(t, installed, append(args, "--output=json")...)), &report))
	return report.Resources
}

// deletedIDs requires that everything in a report was deleted.
func deletedIDs(t *testing.T, report []reported) (ids []string) {
	t.Helper()
	for _, r := range report {
		require.Equal(t, "deleted", r.Outcome, "%+v", r)
		ids = append(ids, r.ID)
	}
	return ids
}

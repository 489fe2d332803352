package state

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const childFolder = "SWEEPER_TEST_CHILD_FOLDER"

// child runs the calling test again in another process, where childStore gives it the store in dir.
func child(t *testing.T, dir string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childFolder+"="+dir)
	return cmd
}

func childStore() (*Store, bool) {
	dir, isChild := os.LookupEnv(childFolder)
	if !isChild {
		return nil, false
	}
	return OpenFolder(dir), true
}

func runChild(t *testing.T, dir string) {
	output, err := child(t, dir).CombinedOutput()
	assert.NoError(t, err, "%s", output)
}

func TestProcessesShareAFolder(t *testing.T) {
	const processes, writes = 4, 25
	if s, isChild := childStore(); isChild {
		for i := range writes {
			id := fmt.Sprint(os.Getpid(), "-", i)
			require.NoError(t, s.Update(t.Context(), oregon, add(id)))
			require.NoError(t, s.Record(t.Context(), deletion(id, noon)))
			recorded(t, s, Filter{ID: id})
		}
		return
	}
	dir := t.TempDir()
	var children sync.WaitGroup
	for range processes {
		children.Go(func() { runChild(t, dir) })
	}
	children.Wait()
	assert.Len(t, load(t, OpenFolder(dir), oregon), processes*writes)
	assert.Len(t, recorded(t, OpenFolder(dir), Filter{}), processes*writes)
}

func TestKilledRunLeavesNoLease(t *testing.T) {
	if s, isChild := childStore(); isChild {
		lease(t, s)
		fmt.Println("leased")
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	dir := t.TempDir()
	cmd := child(t, dir)
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	said, _ := bufio.NewReader(output).ReadString('\n')
	require.Equal(t, "leased\n", said)

	requireLeased(t, OpenFolder(dir))
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())
	lease(t, OpenFolder(dir))
}

// A limit on file size cuts a write short just as a full disk does, and binds root too.
func TestFullDiskKeepsWhatWasStored(t *testing.T) {
	if s, isChild := childStore(); isChild {
		var usual syscall.Rlimit
		require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: usual.Max}))
		long := strings.Repeat("x", 2000)
		assert.ErrorContains(t, s.Update(t.Context(), oregon, add(long)), "free some space")
		assert.ErrorContains(t, s.Record(t.Context(), deletion(long, noon)), "free some space")
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		require.NoError(t, s.Record(t.Context(), deletion("b", noon)))
		return
	}
	s := OpenFolder(t.TempDir())
	writeEverything(t, s)
	runChild(t, s.Location())
	assert.Equal(t, idle("a"), load(t, s, oregon))
	assert.Equal(t, []string{"a", "b"}, recorded(t, s, Filter{}))
	leftovers, err := filepath.Glob(s.Location() + "/.*")
	require.NoError(t, err)
	assert.Empty(t, leftovers)
}

func TestUnwritableFolderIsNamed(t *testing.T) {
	if s, isChild := childStore(); isChild {
		if os.Geteuid() == 0 { // whom permissions do not bind
			require.NoError(t, syscall.Seteuid(nobody))
			defer func() { require.NoError(t, syscall.Seteuid(0)) }()
		}
		for _, err := range writeEverything(t, s) {
			assert.ErrorIs(t, err, fs.ErrPermission)
			assert.ErrorContains(t, err, s.Location())
			assert.ErrorContains(t, err, "run as the folder's owner")
		}
		return
	}
	dir := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.Mkdir(dir, 0o555))
	runChild(t, dir)
}

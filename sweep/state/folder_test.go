package state

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const nobody = 65534

// writeEverything tries each sort of write, and gives each one's result.
func writeEverything(t *testing.T, s *Store) []error {
	_, release, err := s.Lease(t.Context(), oregon)
	if err == nil {
		release()
	}
	return []error{
		err,
		s.Update(t.Context(), oregon, add("a")),
		UpdateNote(t.Context(), s, "count", increment),
		s.Record(t.Context(), deletion("a", noon)),
	}
}

func TestDefaultFolder(t *testing.T) {
	t.Setenv("STATE_DIRECTORY", "/var/lib/sweeper:/var/lib/other")
	assert.Equal(t, "/var/lib/sweeper", DefaultFolder())
	t.Setenv("STATE_DIRECTORY", "")
	assert.Equal(t, "sweeper", filepath.Base(DefaultFolder()))
	assert.True(t, filepath.IsAbs(DefaultFolder()))
}

func TestFolderIsNotCreatedUntilSomethingChanges(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "deep", "state")
	s := OpenFolder(dir)
	assert.Equal(t, dir, s.Location())
	assert.True(t, s.IsLocal())
	load(t, s, oregon)
	recorded(t, s, Filter{})
	require.NoError(t, s.Update(t.Context(), oregon, unchanged))
	require.NoError(t, s.Record(t.Context()))
	require.NoError(t, s.Prune(t.Context(), noon))
	assert.NoDirExists(t, filepath.Dir(dir))

	require.NoError(t, s.Update(t.Context(), oregon, add("a")))
	assert.True(t, s.IsNew())
	assert.False(t, OpenFolder(dir).IsNew())
	assert.True(t, OpenFolder(t.TempDir()).IsNew())
}

func TestFilesArePrivateAndBelongToTheFoldersOwner(t *testing.T) {
	dir, owner := t.TempDir(), os.Geteuid()
	if owner == 0 {
		owner = nobody
		require.NoError(t, os.Chown(dir, nobody, nobody))
	}
	s := OpenFolder(dir)
	for _, err := range writeEverything(t, s) {
		require.NoError(t, err)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, ledgerName(oregon)), []byte("rubbish"), fileMode))
	require.ErrorIs(t, s.Update(t.Context(), oregon, unchanged), ErrDamaged)

	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != dir {
			assert.Zero(t, info.Mode().Perm()&0o077, path)
			assert.EqualValues(t, owner, info.Sys().(*syscall.Stat_t).Uid, path)
		}
		return err
	}))
}

func TestSymlinksDoNotLeadOutOfTheFolder(t *testing.T) {
	for _, links := range [][]string{
		{"leases", "ledgers", "notes", "history"},
		{leaseName(oregon), ledgerName(oregon), noteName("count") + ".lock", "history/2026-03-01.jsonl"},
	} {
		dir, outside := t.TempDir(), t.TempDir()
		for _, link := range links {
			to := outside
			if filepath.Dir(link) != "." {
				to = filepath.Join(outside, "file")
			}
			require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(link)), folderMode))
			require.NoError(t, os.Symlink(to, filepath.Join(dir, link)))
		}
		for _, err := range writeEverything(t, OpenFolder(dir)) {
			assert.ErrorContains(t, err, dir)
		}
		entries, err := os.ReadDir(outside)
		require.NoError(t, err)
		assert.Empty(t, entries)
	}
}

func TestFolderThatIsAFileIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	require.NoError(t, os.WriteFile(path, nil, fileMode))
	for _, err := range writeEverything(t, OpenFolder(path)) {
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, "set state to")
	}
}

func TestNamedPipeIsRefused(t *testing.T) {
	s := OpenFolder(t.TempDir())
	require.NoError(t, s.Update(t.Context(), ireland, add("a")))
	require.NoError(t, syscall.Mkfifo(s.backend.locate(ledgerName(oregon)), fileMode))
	assert.ErrorIs(t, s.Update(t.Context(), oregon, add("a")), errNotRegular)
}

func TestStuckWriterIsNotWaitedForForever(t *testing.T) {
	s := OpenFolder(t.TempDir())
	s.limits.call = 20 * time.Millisecond
	writeEverything(t, s)
	for _, name := range []string{ledgerName(oregon) + ".lock", "history/2026-03-01.jsonl"} {
		stuck := flock.New(s.backend.locate(name))
		require.NoError(t, stuck.Lock())
		t.Cleanup(func() { _ = stuck.Unlock() })
	}
	assert.ErrorIs(t, s.Update(t.Context(), oregon, add("b")), errLocked)
	assert.ErrorIs(t, s.Record(t.Context(), deletion("b", noon)), errLocked)
	assert.Equal(t, idle("a"), load(t, s, oregon))
	assert.Equal(t, []string{"a"}, recorded(t, s, Filter{}))
}

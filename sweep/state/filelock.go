package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 2 * time.Millisecond

var (
	errLocked   = errors.New("another process keeps it locked")
	errReplaced = errors.New("it was replaced while in use")
)

// lockedFile is an open file with a lock that other processes honour.
type lockedFile struct {
	*os.File
	flock *flock.Flock
}

// lock opens or creates a file for writing, and locks it. It returns errLocked once patience has run out.
func (t tree) lock(ctx context.Context, name string, patience time.Duration) (*lockedFile, error) {
	file, err := t.openOrCreate(name)
	if err != nil {
		return nil, err
	}
	locked := t.pair(file, name)
	return locked, locked.acquire(ctx, locked.flock.TryLock, locked.flock.TryLockContext, patience)
}

// lockShared opens a file for reading, once no writer has it locked.
func (t tree) lockShared(ctx context.Context, name string, patience time.Duration) (*lockedFile, error) {
	file, err := t.open(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	locked := t.pair(file, name)
	return locked, locked.acquire(ctx, locked.flock.TryRLock, locked.flock.TryRLockContext, patience)
}

// pair gives a file its lock. The library opens by path, outside the tree's guard,
// so it may not create or write, and acquire checks that it found the same file.
func (t tree) pair(file *os.File, name string) *lockedFile {
	flags := flock.SetFlag(os.O_RDONLY | syscall.O_NOFOLLOW | syscall.O_NONBLOCK)
	return &lockedFile{file, flock.New(filepath.Join(t.root.Name(), name), flags)}
}

// acquire takes the lock, or else closes the file.
func (l *lockedFile) acquire(
	ctx context.Context,
	try func() (bool, error),
	keepTrying func(context.Context, time.Duration) (bool, error),
	patience time.Duration,
) error {
	taken, err := try()
	if err == nil && !taken && patience > 0 {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		taken, err = keepTrying(ctx, lockPoll)
	}
	switch {
	case !taken && (err == nil || errors.Is(err, context.DeadlineExceeded)):
		err = errLocked
	case taken && !l.is(l.flock.Stat()):
		err = errReplaced
	}
	if err != nil {
		l.close()
	}
	return err
}

// inPlace reports whether the file's path still leads to it.
func (l *lockedFile) inPlace() bool { return l.is(os.Lstat(l.flock.Path())) }

func (l *lockedFile) is(other os.FileInfo, err error) bool {
	own, ownErr := l.Stat()
	return err == nil && ownErr == nil && os.SameFile(own, other)
}

func (l *lockedFile) close() {
	_ = l.flock.Unlock()
	_ = l.Close()
}

package state

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/adrg/xdg"

	"sweeper/sweep/resource"
)

// DefaultFolder is systemd's $STATE_DIRECTORY, or else "sweeper" in the user's state folder.
func DefaultFolder() string {
	if folders := filepath.SplitList(os.Getenv("STATE_DIRECTORY")); len(folders) > 0 {
		return folders[0]
	}
	return filepath.Join(xdg.StateHome, "sweeper")
}

// OpenFolder returns the store in a local folder. It creates nothing until the first write.
func OpenFolder(path string) *Store {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	entries, err := os.ReadDir(path)
	bounds := defaultLimits()
	return &Store{
		backend: &folder{path: path, limits: bounds},
		limits:  bounds,
		local:   true,
		isNew:   len(entries) == 0 && (err == nil || errors.Is(err, fs.ErrNotExist)),
	}
}

// folder is the backend on a local disk.
type folder struct {
	path   string
	limits *limits
}

func (f *folder) locate(name string) string { return filepath.Join(f.path, name) }

// reading runs use inside the folder. That the folder or a file is missing is no error.
func (f *folder) reading(name string, use func(tree) error) error {
	t, err := openTree(f.path)
	if err == nil {
		defer t.close()
		err = use(t)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return f.explain("read", name, err)
}

// writing runs use inside the folder, after making the folders that lead to name.
func (f *folder) writing(name string, use func(tree) error) error {
	t, err := makeTree(f.path, path.Dir(name))
	if err == nil {
		defer t.close()
		err = use(t)
	}
	return f.explain("write", name, err)
}

func (f *folder) read(_ context.Context, name string) (stored object, err error) {
	err = f.reading(name, func(t tree) error {
		stored.data, err = t.readFile(name)
		stored.exists = err == nil
		return err
	})
	return stored, err
}

func (f *folder) write(_ context.Context, name string, data []byte) error {
	return f.writing(name, func(t tree) error { return t.replace(name, data) })
}

func (f *folder) remove(_ context.Context, name string) error {
	return f.writing(name, func(t tree) error {
		if err := t.root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// edit first tries without the lock, so that changing nothing creates nothing.
func (f *folder) edit(ctx context.Context, name string, change editor) error {
	seen, err := f.read(ctx, name)
	if err != nil {
		return err
	}
	data, err := change(seen)
	if err != nil || data == nil {
		return err
	}

	var lock *lockedFile
	err = f.writing(name, func(t tree) error {
		lock, err = t.lock(ctx, name+".lock", f.limits.call)
		return err
	})
	if err != nil {
		return err
	}
	defer lock.close()

	current, err := f.read(ctx, name)
	if err != nil {
		return err
	}
	if current.exists != seen.exists || !bytes.Equal(current.data, seen.data) {
		if data, err = change(current); err != nil || data == nil {
			return err
		}
	}
	return f.write(ctx, name, data)
}

// folderClaim is a file lock, which the kernel ends with its process.
type folderClaim struct{ lock *lockedFile }

func (f *folder) claim(ctx context.Context, target resource.Target) (claim, error) {
	name := leaseName(target)
	var hold folderClaim
	err := f.writing(name, func(t tree) (err error) {
		hold.lock, err = t.lock(ctx, name, 0)
		return err
	})
	if errors.Is(err, errLocked) {
		return nil, fmt.Errorf("%w %s (it holds %s): try again when it has finished", ErrLeased, target, f.locate(name))
	}
	return hold, err
}

// renew notices a removed lock file, in whose place a rival could lock a new one.
func (c folderClaim) renew(context.Context) error {
	if !c.lock.inPlace() {
		return errLeaseLost
	}
	return nil
}

func (c folderClaim) release(context.Context) { c.lock.close() }

// explain turns a failure into one sentence with the path and the fix.
func (f *folder) explain(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	fix := "repair or remove it, or set state to another folder"
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("stopped waiting to %s %s: %w", verb, f.locate(name), err)
	case errors.Is(err, errLocked):
		fix = "look for a Sweeper that is stopped or stuck"
	case errors.Is(err, fs.ErrPermission):
		fix = "run as the folder's owner, or set state to a folder of your own"
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		fix = "free some space, or set state to a folder on another disk"
	case errors.Is(err, syscall.EROFS), errors.Is(err, syscall.ENOTDIR):
		fix = "set state to a writable folder"
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot %s %s (%w): %s", verb, f.locate(name), err, fix)
}

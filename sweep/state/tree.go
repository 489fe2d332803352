package state

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/google/renameio/v2"
)

const (
	fileMode   = 0o600
	folderMode = 0o700
)

var errNotRegular = errors.New("not a regular file")

// tree is an open state folder that is safe for root to use on another user's behalf:
// no symlink leads out of it, and what is created in it takes the folder's owner.
type tree struct{ root *os.Root }

func openTree(dir string) (tree, error) {
	root, err := os.OpenRoot(dir)
	return tree{root}, err
}

// makeTree opens dir, creating it and one folder inside it as needed.
func makeTree(dir, inner string) (tree, error) {
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return tree{}, err
	}
	t, err := openTree(dir)
	if err != nil {
		return tree{}, err
	}
	if err := t.makeFolder(inner); err != nil {
		t.close()
		return tree{}, err
	}
	return t, nil
}

func (t tree) close() { _ = t.root.Close() }

func (t tree) makeFolder(name string) error {
	if err := t.root.Mkdir(name, folderMode); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := t.withFolder(name, t.handOver); err != nil {
		return err
	}
	return t.syncFolder(".")
}

func (t tree) syncFolder(name string) error { return t.withFolder(name, (*os.File).Sync) }

func (t tree) withFolder(name string, use func(*os.File) error) error {
	dir, err := t.root.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	return use(dir)
}

// handOver gives something that root has just created to the folder's owner.
func (t tree) handOver(created *os.File) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := t.root.Stat(".")
	if err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		return created.Chown(int(owner.Uid), int(owner.Gid))
	}
	return nil
}

// open opens only regular files. O_NONBLOCK keeps a named pipe from hanging it.
func (t tree) open(name string, flag int) (*os.File, error) {
	file, err := t.root.OpenFile(name, flag|syscall.O_NONBLOCK, fileMode)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errNotRegular
	}
	if err == nil && flag&os.O_EXCL != 0 {
		err = t.handOver(file)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func (t tree) openOrCreate(name string) (*os.File, error) {
	file, err := t.open(name, os.O_RDWR|os.O_CREATE|os.O_EXCL)
	if errors.Is(err, fs.ErrExist) {
		return t.open(name, os.O_RDWR)
	}
	return file, err
}

func (t tree) readFile(name string) ([]byte, error) {
	file, err := t.open(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var data bytes.Buffer
	_, err = data.ReadFrom(file)
	return data.Bytes(), err
}

// replace writes a file atomically and durably.
func (t tree) replace(name string, data []byte) error {
	pending, err := renameio.NewPendingFile(name, renameio.WithRoot(t.root), renameio.WithPermissions(fileMode))
	if err != nil {
		return err
	}
	defer func() { _ = pending.Cleanup() }()
	if err := t.handOver(pending.File); err != nil {
		return err
	}
	if _, err := pending.Write(data); err != nil {
		return err
	}
	if err := pending.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return t.syncFolder(path.Dir(name))
}

package state

import (
	"context"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
)

func (f *folder) parallelism() int { return 4 }

func (f *folder) appendHistory(ctx context.Context, to day, lines []byte) error {
	name := historyFolder + string(to) + ".jsonl"
	return f.writing(name, func(t tree) error {
		file, err := t.lock(ctx, name, f.limits.call)
		if err != nil {
			return err
		}
		defer file.close()
		size, torn, err := measure(file.File)
		if err != nil {
			return err
		}
		if size == 0 {
			if err := t.syncFolder(path.Dir(name)); err != nil {
				return err
			}
		}
		if torn {
			lines = append([]byte{'\n'}, lines...)
		}
		if _, err := file.WriteAt(lines, size); err != nil {
			// Should this fail too, the next writer ends the torn line.
			_ = file.Truncate(size)
			return err
		}
		return file.Sync()
	})
}

// measure gives a file's size, and whether its last line lacks an end.
func measure(file *os.File) (size int64, torn bool, err error) {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return 0, false, err
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return info.Size(), last[0] != '\n', err
}

func (f *folder) listHistory(context.Context, day) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var entries []fs.DirEntry
		err := f.reading(historyFolder, func(t tree) (err error) {
			entries, err = fs.ReadDir(t.root.FS(), path.Clean(historyFolder))
			return err
		})
		if err != nil {
			yield("", err)
			return
		}
		for _, entry := range entries {
			if !yield(historyFolder+entry.Name(), nil) {
				return
			}
		}
	}
}

func (f *folder) readHistory(ctx context.Context, name string, scan func(io.Reader) error) error {
	return f.reading(name, func(t tree) error {
		file, err := t.open(name, os.O_RDONLY)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		size, torn, err := measure(file)
		if torn {
			// The last line may be one that a writer has yet to finish.
			if lock, lockErr := t.lockShared(ctx, name, f.limits.call); lockErr == nil {
				size, _, err = measure(file)
				lock.close()
			}
		}
		if err != nil {
			return err
		}
		return scan(io.LimitReader(file, size))
	})
}

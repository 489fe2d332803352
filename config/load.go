package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/knadh/koanf/providers/rawbytes"
	"github.com/knadh/koanf/v2"
)

// Find returns flag if it is set, and otherwise the first of the usual files that exists.
func Find(flag string) (path string, found bool) {
	if flag != "" {
		return flag, true
	}
	for _, path := range []string{"sweeper.yaml", "/etc/sweeper/sweeper.yaml"} {
		// A file that cannot be read still counts: passing over it would drop its protect list.
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, true
		}
	}
	return "", false
}

// Load reads and checks the file at path.
func Load(path string, v Vocabulary) (*Config, error) {
	data, err := readAtMost(path, maxFileSize+1)
	if err != nil {
		return nil, fmt.Errorf("cannot read the config: %w", err)
	}
	return Parse(path, data, v)
}

// Parse checks data as the contents of the file name, from whose folder relative paths start.
// Its error has one line for each mistake: "name:line: key: what is wrong".
func Parse(name string, data []byte, v Vocabulary) (*Config, error) {
	found := &problems{file: name}
	values := koanf.New(".")
	if err := values.Load(rawbytes.Provider(data), &parser{found}); err != nil {
		return nil, err
	}
	var doc document
	if err := values.Unmarshal("", &doc); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	b := builder{problems: found, vocabulary: v, folder: filepath.Dir(name)}
	config := b.config(&doc)
	if err := found.err(); err != nil {
		return nil, err
	}
	config.Path = name
	return config, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return data, errors.Join(err, file.Close())
}

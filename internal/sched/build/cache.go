package build

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// once makes the file at path unless it is there. Processes that want it at the
// same time wait for the first. The function gets an empty folder to work in, and
// returns the path of what it has made there.
func once(path string, create func(scratch string) (string, error)) error {
	if _, err := os.Stat(path); err == nil {
		_ = os.Chtimes(path, time.Now(), time.Now()) // in a cache that cannot be written, nothing is pruned
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(path + ".lock").Lock()
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	scratch := path + ".scratch" // a killed build's is used again, or pruned
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := os.MkdirAll(scratch, 0o777); err != nil {
		return err
	}
	made, err := create(scratch)
	if err != nil {
		return err
	}
	return os.Rename(made, path)
}

// Workers are large, and each edit of a package makes a new one. So only the latest
// are kept, and any that a running test may still need.
const (
	keptBytes = 1 << 30
	keptFor   = 2 * time.Hour
)

// prune removes old workers. What it cannot remove is left for the next time.
func prune(dir string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "worker-*"))
	var files []os.FileInfo
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, f := range files {
		total += f.Size()
		if age := time.Since(f.ModTime()); age > 24*keptFor || age > keptFor && total > keptBytes {
			_ = os.RemoveAll(filepath.Join(dir, f.Name()))
		}
	}
}

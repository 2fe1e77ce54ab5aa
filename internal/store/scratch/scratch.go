// Package scratch makes temporary folders that do not pile up when their owners
// are killed. A process holds its folders in a way that ends with it, and the next
// run sweeps away those that nobody holds.
package scratch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

const prefix = "shakedown-scratch-"

var ours = regexp.MustCompile(`^` + prefix + `\d+$`)

// A Dir is a folder that this process holds.
type Dir struct {
	// Path is absolute.
	Path string
	held *os.File
}

// New makes a folder in parent, or if that is empty, in the temporary folder.
func New(parent string) (*Dir, error) {
	parent, err := filepath.Abs(cmp.Or(parent, os.TempDir()))
	if err != nil {
		return nil, err
	}
	// Until a folder is held, a sweep may take it.
	for range 100 {
		path, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return nil, err
		}
		held, err := hold(path)
		if err == nil {
			return &Dir{path, held}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, os.Remove(path))
		}
	}
	return nil, fmt.Errorf("each folder made in %s was removed at once", parent)
}

// Remove deletes d with all that is in it.
func (d *Dir) Remove() error {
	_ = os.RemoveAll(d.Path) // Windows keeps the folder itself while it is open
	return errors.Join(d.held.Close(), os.RemoveAll(d.Path))
}

// Sweep removes the folders that [New] made in parent and that nobody holds. What
// it cannot remove is left for the next time.
func Sweep(parent string) {
	parent = cmp.Or(parent, os.TempDir())
	entries, _ := os.ReadDir(parent)
	for _, e := range entries {
		if e.IsDir() && ours.MatchString(e.Name()) {
			removeUnlessHeld(filepath.Join(parent, e.Name()))
		}
	}
}

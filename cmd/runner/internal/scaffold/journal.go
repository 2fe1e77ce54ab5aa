package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A journal remembers how to take back each change to the user's files.
type journal struct{ steps []func() error }

func (j *journal) undo() error {
	var errs []error
	for _, step := range slices.Backward(j.steps) {
		if err := step(); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (j *journal) removeOnUndo(path string) {
	j.steps = append(j.steps, func() error { return os.Remove(path) })
}

// create writes a file that must not exist yet.
func (j *journal) create(path string, text []byte) error {
	if err := j.mkdir(filepath.Dir(path)); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and init overwrites nothing; move it away, or name another directory", path)
	} else if err != nil {
		return err
	}
	j.removeOnUndo(path)
	_, err = f.Write(text)
	return errors.Join(err, f.Close())
}

func (j *journal) mkdir(dir string) error {
	if exists(dir) {
		return nil
	}
	if err := j.mkdir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	j.removeOnUndo(dir)
	return nil
}

// keep notes a file, or its absence, before the go command changes it.
func (j *journal) keep(path string) error {
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		j.removeOnUndo(path)
	case err != nil:
		return err
	default:
		j.steps = append(j.steps, func() error { return os.WriteFile(path, text, 0o644) })
	}
	return nil
}

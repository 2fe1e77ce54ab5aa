package report

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/shakedown/shakedown/internal/store/atomicfile"
	"github.com/shakedown/shakedown/internal/store/scratch"
)

// SaveAll writes report.json, junit.xml, report.md and report.html in dir, making
// it if need be. It replaces none until it has written all four, so a full disk
// leaves an earlier report as it was. Then each is replaced atomically, and one that
// cannot be does not hold back the others.
func (r *Report) SaveAll(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	scratch.Sweep(dir)
	drafts, err := scratch.New(dir)
	if err != nil {
		return err
	}
	defer func() { _ = drafts.Remove() }() // or else the next save does
	if err := r.draft(drafts.Path); err != nil {
		return err
	}
	// Once report.json is new, so are the others.
	for _, name := range []string{"junit.xml", "report.md", "report.html", "report.json"} {
		err = errors.Join(err, os.Rename(filepath.Join(drafts.Path, name), filepath.Join(dir, name)))
	}
	return err
}

func (r *Report) draft(dir string) error {
	for name, write := range map[string]func(io.Writer) error{
		"junit.xml": r.WriteJUnit, "report.md": r.WriteMarkdown, "report.html": r.WriteHTML,
	} {
		var b bytes.Buffer
		if err := write(&b); err != nil {
			return err
		}
		if err := atomicfile.Write(filepath.Join(dir, name), b.Bytes()); err != nil {
			return err
		}
	}
	return r.Save(filepath.Join(dir, "report.json"))
}

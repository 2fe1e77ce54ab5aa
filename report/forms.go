package report

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"

	"github.com/shakedown/shakedown/internal/atomicfile"
)

// SaveAll writes report.json, junit.xml, report.md and report.html in dir, making
// it if need be. Each file is replaced atomically, and one that cannot be written
// does not hold back the others.
func (r *Report) SaveAll(dir string) error {
	save := func(name string, write func(io.Writer) error) error {
		var b bytes.Buffer
		if err := write(&b); err != nil {
			return err
		}
		return atomicfile.Write(filepath.Join(dir, name), b.Bytes())
	}
	return errors.Join(
		r.Save(filepath.Join(dir, "report.json")),
		save("junit.xml", r.WriteJUnit),
		save("report.md", r.WriteMarkdown),
		save("report.html", r.WriteHTML),
	)
}

package report

import "path/filepath"

// SaveAll writes r to dir in every form. Each file is replaced atomically.
func (r *Report) SaveAll(dir string) error {
	return r.Save(filepath.Join(dir, "report.json"))
}

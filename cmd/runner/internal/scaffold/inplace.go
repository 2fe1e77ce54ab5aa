package scaffold

import (
	"context"
	"fmt"
	"path/filepath"
)

// inPlace writes an adapter among the product's own tests.
func inPlace(ctx context.Context, j *journal, r Request, p *product, dir string) (*Result, error) {
	file, err := write(j, r.Kind, dir)
	if err != nil {
		return nil, err
	}
	after, added, err := require(ctx, j, p.module, dir, r.From)
	if err != nil {
		if len(p.siblings) > 0 {
			err = fmt.Errorf("%w\nIf the module builds only in its workspace, use --isolated", err)
		}
		return nil, err
	}
	res := &Result{File: file, GoMod: filepath.Join(p.dir, "go.mod"), Added: added, Vendor: p.vendorCommand()}
	if p.Go != after.Go {
		res.Raised = []Change{{goLine, p.Go, after.Go}}
	}
	res.Raised = append(res.Raised, after.changes(p.versions())...)
	if p.work == nil || !olderGo(p.work.Go, after.Go) {
		return res, nil
	}
	// Nothing builds in a workspace whose go line is below that of one of its modules.
	res.Raised = append(res.Raised, Change{goLine + " of go.work", p.work.Go, after.Go})
	if err := j.keep(p.work.path); err != nil {
		return nil, err
	}
	_, err = p.goCommand(ctx, "work", "edit", "-go="+after.Go, p.work.path)
	return res, err
}

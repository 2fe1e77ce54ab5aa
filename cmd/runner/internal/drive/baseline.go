package drive

import (
	"fmt"
	"iter"
	"os"

	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/report"
)

// stage writes the scenarios of a baseline's violations where the tests can replay
// them, and returns a directory for each package that has some.
func (d *driver) stage(baseline *report.Report) (map[string]string, error) {
	if baseline == nil {
		return nil, nil
	}
	contracts := map[[3]string]string{}
	for _, t := range baseline.Targets {
		contracts[[3]string{t.Package, t.Test, t.Name}] = t.Contract
	}
	dirs := map[string]string{}
	for res := range everyResult(baseline) {
		f := corpus.File{
			Package: res.Package, Test: res.Test, Target: res.Target, Invariant: res.Invariant,
			Contract: contracts[[3]string{res.Package, res.Test, res.Target}],
		}
		// A violation that was read from a test's output has no scenario.
		if res.Violation == nil || res.Violation.Message == onlyInOutput || f.Contract == results.GoFuzz {
			continue
		}
		f.Scenario = res.Violation.Scenario
		var err error
		if dirs[res.Package] == "" {
			dirs[res.Package], err = os.MkdirTemp(d.scratch.Path, "baseline")
		}
		if err == nil {
			_, err = f.Save(dirs[res.Package])
		}
		if err != nil {
			return nil, fmt.Errorf("cannot replay the baseline's scenario for %s of %s: %w", res.Invariant, res.Target, err)
		}
	}
	return dirs, nil
}

// everyResult yields the results of r, each followed by its others.
func everyResult(r *report.Report) iter.Seq[*report.Result] {
	return func(yield func(*report.Result) bool) {
		for i := range r.Results {
			res := &r.Results[i]
			if !yield(res) {
				return
			}
			for j := range res.Others {
				if !yield(&res.Others[j]) {
					return
				}
			}
		}
	}
}

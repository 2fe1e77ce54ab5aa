package drive

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

const onlyInOutput = "the test could not write its report, so the scenario is only in its output"

// violationsInOutput reads the violations of t from the output of a test that could not
// write its report, as on a full disk. It leaves out the known invariants.
func violationsInOutput(t report.Target, output string, known []string) []report.Result {
	if !strings.Contains(output, "shakedown: writing the report:") {
		return nil
	}
	printed := regexp.MustCompile(`(?m)^\s*violated: (\S+) \(` + regexp.QuoteMeta(t.Name) + `\)\n\s*(.*)`)
	var results []report.Result
	for _, match := range printed.FindAllStringSubmatch(output, -1) {
		if slices.Contains(known, match[1]) {
			continue
		}
		known = append(known, match[1])
		results = append(results, report.Result{
			Target: t.Name, Package: t.Package, Test: t.Test, Invariant: match[1], Guarantee: match[2], Verdict: contract.Violated, Checks: 1,
			Violation: &report.Violation{Message: onlyInOutput},
		})
	}
	return results
}

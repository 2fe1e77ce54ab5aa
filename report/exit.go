package report

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
)

// The exit codes of the command.
const (
	ExitHeld     = 0 // everything held or was waived
	ExitViolated = 1 // an invariant was violated
	ExitError    = 2 // bad usage, input or environment
	ExitUnproven = 3 // nothing was violated, but something was not judged
)

// ExitCode sums r up. A violation comes first, because it stands whatever else
// went wrong, and then a target that could not be run. A report that is partial,
// or that has no results for one of its targets, is never [ExitHeld]. Where several
// searches checked one target, it is enough that one of them exercised an invariant.
// A report that judged less than its baseline is [ExitUnproven].
func (r *Report) ExitCode() int {
	switch {
	case len(r.With(contract.Violated)) > 0:
		return ExitViolated
	case slices.ContainsFunc(r.Targets, func(t Target) bool { return t.Error != "" }):
		return ExitError
	case r.Partial, len(r.Results) == 0, slices.ContainsFunc(r.sections(), func(s section) bool { return !s.proven() }):
		return ExitUnproven
	case r.Comparison != nil:
		return r.Comparison.ExitCode()
	}
	return ExitHeld
}

package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/report"
)

// raceBudget replaces the default budget for a bug that is a race.
const raceBudget = 10 * time.Second

// A find is one seed's success.
type find struct {
	report.Result
	steps int
	// onFixed is the same invariant's violation on the fixed version, if any.
	onFixed *report.Result
}

// hunt searches the buggy version with one seed, and tries what it finds on the
// fixed one. It returns nil if it finds nothing.
func (b bug) hunt(r *rig.Rig, seed int) (*find, error) {
	buggy, err := r.Build(b.pkg, b.module, b.buggy)
	if err != nil {
		return nil, err
	}
	var env []string
	if b.race {
		env = append(env, settings.Budget+"="+raceBudget.String())
	}
	searched, err := buggy.Search(b.test, seed, b.invariant, env...)
	if err != nil {
		return nil, err
	}
	result := searched.Result(b.invariant)
	if result == nil || result.Violation == nil {
		return nil, nil
	}
	f := &find{Result: *result, steps: size(result.Violation.Scenario.Steps)}
	if b.fixed == "" {
		return f, nil
	}
	fixed, err := r.Build(b.pkg, b.module, b.fixed)
	if err != nil {
		return nil, err
	}
	replayed, err := fixed.Replay(b.test, searched.Targets[0], result.Violation.Scenario)
	if err != nil {
		return nil, err
	}
	if replayed.Targets[0].Scenarios == 0 {
		return nil, fmt.Errorf("%s %s did not play the scenario:\n%v", b.module, b.fixed, result)
	}
	if again := replayed.Result(b.invariant); again != nil && again.Violation != nil {
		f.onFixed = again
	}
	return f, nil
}

// fuzzLimit is how long the fuzzer gets for a bug.
const fuzzLimit = 30 * time.Second

// fuzz says how long fuzzing alone takes to find the bug.
func (b bug) fuzz(r *rig.Rig) (string, error) {
	buggy, err := r.Build(b.pkg, b.module, b.buggy, "-fuzz=.")
	if err != nil {
		return "", err
	}
	fuzzed, err := buggy.Fuzz("Fuzz"+strings.TrimPrefix(b.test, "Test"), b.invariant, fuzzLimit)
	if err != nil {
		return "", err
	}
	if result := fuzzed.Result(b.invariant); result != nil && result.Violation != nil {
		return fmt.Sprintf("%.1f s", result.Violation.FoundAfter.Seconds()), nil
	}
	return "not found", nil
}

func size(steps []corpus.Step) int {
	n := len(steps)
	for _, s := range steps {
		n += size(s.Steps)
	}
	return n
}

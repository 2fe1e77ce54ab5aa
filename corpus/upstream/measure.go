package main

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
	"github.com/shakedown/shakedown/report"
)

// A find is one seed's success.
type find struct {
	report.Result
	// steps counts nested ones too, and switches are those that its schedule forces.
	steps, switches int
	// replayed is how many fresh processes broke the invariant by that very schedule.
	replayed int
	// onFixed is the same invariant's violation on the fixed version, if any.
	onFixed *report.Result
}

// hunt searches the buggy version with one seed. It replays what it finds so many
// times, and tries it on the fixed version. It returns nil if it finds nothing.
func (b bug) hunt(r *rig.Rig, seed, replays int) (*find, error) {
	buggy, err := r.Build(b.pkg, b.module, b.buggy)
	if err != nil {
		return nil, err
	}
	searched, err := buggy.Search(b.test, seed, b.invariant)
	if err != nil {
		return nil, err
	}
	result := searched.Result(b.invariant)
	if result == nil || result.Violation == nil {
		return nil, nil
	}
	scenario := result.Violation.Scenario
	f := &find{Result: *result, steps: size(scenario.Steps), switches: switches(scenario.Schedule)}
	file := corpus.File{Target: searched.Targets[0].Name, Contract: searched.Targets[0].Contract, Invariant: b.invariant, Scenario: scenario}
	for range replays {
		replayed, err := buggy.Replay(b.test, file)
		if err != nil {
			return nil, err
		}
		// A scenario that passes goes on to other schedules, and a find there is no replay.
		if again := replayed.Result(b.invariant); again != nil && again.Violation != nil && replayed.Targets[0].Scenarios == 1 {
			f.replayed++
		}
	}
	if b.fixed == "" {
		return f, nil
	}
	fixed, err := r.Build(b.pkg, b.module, b.fixed)
	if err != nil {
		return nil, err
	}
	replayed, err := fixed.Replay(b.test, file)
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

// unlisted is the count of switches for a schedule that was left as a strategy.
const unlisted = math.MaxInt

func switches(s *corpus.Schedule) int {
	switch {
	case s == nil:
		return 0
	case s.Order["strategy"] != "":
		return unlisted
	}
	return len(s.Pauses)
}

func size(steps []corpus.Step) int {
	n := len(steps)
	for _, s := range steps {
		n += size(s.Steps)
	}
	return n
}

package play

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/report"
)

// A Tally sums up outcomes.
type Tally struct {
	Checks                    []int64
	Scenarios, Refused, Steps int64
	Simulated, Work           time.Duration
	Refusal                   string
	Faults                    []report.Fault
	Covered                   Coverage
	// Lacking names the operations that no configuration offered, once Probed.
	Lacking []string
	Probed  bool
}

// Add counts one outcome of p.
func (t *Tally) Add(p *Plan, out *Outcome) {
	one := Tally{Checks: out.Checks, Steps: out.Steps, Simulated: out.Simulated, Work: out.Work, Refusal: out.Refusal, Faults: out.Faults, Covered: out.Covered}
	if out.Refusal != "" {
		one.Refused = 1
	} else {
		one.Scenarios = 1
		// A target that crashed or hung may not have come to say what it lacks.
		one.Lacking = out.Lacking
		one.Probed = out.Finding(p.NoCrash.Name) == nil && out.Finding(p.NoDeadlock.Name) == nil && out.Finding(p.NoSpin.Name) == nil
	}
	t.Merge(&one)
}

// Merge counts all that other has counted.
func (t *Tally) Merge(other *Tally) {
	for i, n := range other.Checks {
		if i == len(t.Checks) {
			t.Checks = append(t.Checks, 0)
		}
		t.Checks[i] += n
	}
	for _, f := range other.Faults {
		t.Faults = addFault(t.Faults, f)
	}
	t.Covered = t.Covered.with(other.Covered)
	t.Scenarios += other.Scenarios
	t.Refused += other.Refused
	t.Steps += other.Steps
	t.Work += other.Work
	t.Simulated = max(t.Simulated, other.Simulated)
	if t.Refusal == "" {
		t.Refusal = other.Refusal
	}
	switch {
	case !other.Probed:
	case !t.Probed:
		t.Lacking, t.Probed = slices.Clone(other.Lacking), true
	case !slices.Equal(t.Lacking, other.Lacking):
		t.Lacking = slices.DeleteFunc(t.Lacking, func(op string) bool { return !slices.Contains(other.Lacking, op) })
	}
}

// Coverage holds the longest stretch for which each invariant about the long run has held.
type Coverage map[string]Stretch

// A Stretch is so many periods in a row, and the virtual time that they took.
type Stretch struct {
	Periods int64
	Time    time.Duration
}

func (c Coverage) with(other Coverage) Coverage {
	for name, s := range other {
		if c == nil {
			c = Coverage{}
		}
		if s.Periods > c[name].Periods {
			c[name] = s
		}
	}
	return c
}

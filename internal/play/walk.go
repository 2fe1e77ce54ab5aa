package play

import (
	"iter"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func (r *run) Steps() iter.Seq[*contract.Step] {
	return func(yield func(*contract.Step) bool) {
		if r.walk(r.scenario.Steps, 1, 0, yield) {
			r.Step() // recovery is a step too, so that a failure in it is placed after the last
		}
		r.round = 0
	}
}

func (r *run) BeginsWith(op *contract.Op) bool {
	return len(r.scenario.Steps) > 0 && r.scenario.Steps[0].Op == op
}

// walk yields steps so many times over, and reports whether it came to the end.
// It numbers the rounds from first.
func (r *run) walk(steps []contract.Step, times, first int64, yield func(*contract.Step) bool) bool {
	// Looking at a step costs a tenth of playing it, so a repeat looks only once.
	plain := times > 1 && !slices.ContainsFunc(steps, func(s contract.Step) bool {
		return r.lacks(s) || s.Op.Fault || s.IsRepeat() || s.IsTogether()
	})
	for n := range times {
		for i := range steps {
			step := &steps[i]
			if step.IsRepeat() {
				if !r.walk(step.Steps, step.Times, (first+n)*step.Times, yield) {
					return false
				}
				continue
			}
			r.allowanceSpent = r.allowance > 0 && r.Work() > r.allowance
			if r.allowanceSpent || r.done.Load() || r.Over() || r.Reached() > contract.Horizon {
				return false
			}
			r.round = first + n
			r.Step()
			if !plain {
				step = r.prepare(step)
			}
			if step != nil && !yield(step) {
				return false
			}
		}
	}
	return true
}

func (r *run) lacks(s contract.Step) bool { return slices.Contains(r.lacking, s.Op) }

// prepare returns step without what the target lacks, or nil if that is all of it,
// and counts the faults that it plans.
func (r *run) prepare(step *contract.Step) *contract.Step {
	if slices.Contains(r.lacking, step.Op) {
		return nil
	}
	if !step.Op.Fault && !step.IsTogether() {
		return step
	}
	if slices.ContainsFunc(step.Steps, r.lacks) {
		step = new(contract.Together(slices.DeleteFunc(slices.Clone(step.Steps), r.lacks)...))
		if len(step.Steps) == 0 {
			return nil
		}
	}
	r.planned(step.Op)
	for i := range step.Steps {
		r.planned(step.Steps[i].Op)
	}
	return step
}

func (r *run) planned(op *contract.Op) {
	if op.Fault {
		r.mu.Lock()
		r.faults = addFault(r.faults, report.Fault{Name: op.Name, Planned: 1})
		r.mu.Unlock()
	}
}

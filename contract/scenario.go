package contract

import (
	"math"
	"slices"
)

// A Scenario is a configuration, a list of steps, faults included, and the order in
// which goroutines run.
type Scenario struct {
	Config   Args
	Steps    []Step
	Schedule Schedule
}

// An Op is a kind of step. Ops are compared by address.
//
// Any list of steps must be playable, because shrinking and fuzzing rearrange
// them freely. So a step that refers to an earlier one picks among whatever
// there is ("the nth lease, modulo how many"), and does nothing if there is none.
type Op struct {
	// Name is written in saved scenarios, so it must not change.
	Name string
	// Fields are the step's arguments. The first is written with no name, as in
	// "sleep 3s", and the others by name when they are not plain.
	Fields []*Field
	// Terse says that the first field is written like the others.
	Terse bool
	// Races says that the step may be part of a [Together].
	Races bool
	// Fault says that the step plans a fault. Reports count those planned against
	// those that [Run.Fired].
	Fault bool
}

// A Step is one thing that happens to the target, or a group of them.
type Step struct {
	Op   *Op
	Args Args
	// Times is the count of a [Repeat].
	Times int64
	// Steps is the body of a [Repeat] or a [Together].
	Steps []Step
}

var (
	repeat   = &Op{Name: "repeat"}
	together = &Op{Name: "together"}
)

// With returns a step of this kind. Arguments left out are plain.
func (op *Op) With(args ...Arg) Step { return Step{Op: op, Args: args} }

// Repeat returns a step that plays steps n times over, in constant memory.
func Repeat(n int64, steps ...Step) Step { return Step{Op: repeat, Times: n, Steps: steps} }

// Together returns a step that starts steps at once, and leaves their order to the
// [Schedule]. Each must be of an [Op] that Races.
func Together(steps ...Step) Step { return Step{Op: together, Steps: steps} }

// IsRepeat reports whether s was made by [Repeat].
func (s *Step) IsRepeat() bool { return s.Op == repeat }

// IsTogether reports whether s was made by [Together].
func (s *Step) IsTogether() bool { return s.Op == together }

// Parts returns the steps of a [Together], and any other step by itself.
func (s *Step) Parts() []Step {
	if s.IsTogether() {
		return s.Steps
	}
	return []Step{*s}
}

// Equal reports whether the two steps do the same.
func (s Step) Equal(other Step) bool {
	return s.Op == other.Op && s.Times == other.Times && s.Args.Equal(other.Args) &&
		slices.EqualFunc(s.Steps, other.Steps, Step.Equal)
}

// Size returns the number of steps as written, nested ones counted.
func (s Scenario) Size() int {
	n := len(s.Steps)
	for i := range s.Steps {
		n += Scenario{Steps: s.Steps[i].Steps}.Size()
	}
	return n
}

// Length returns the number of steps as played, with repeats unrolled and a
// [Together] counted as one. It saturates.
func (s Scenario) Length() int64 {
	var n int64
	for i := range s.Steps {
		each, times := int64(1), int64(1)
		if step := &s.Steps[i]; step.IsRepeat() {
			each, times = Scenario{Steps: step.Steps}.Length(), step.Times
		}
		if each > 0 && times > (math.MaxInt64-n)/each {
			return math.MaxInt64
		}
		n += each * times
	}
	return n
}

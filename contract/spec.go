package contract

import "time"

// A Target is code under test, together with the contract that it must keep.
type Target interface {
	// Spec describes the target, or says what is wrong with it. It must not run
	// the code under test: that happens only in Play, where a crash is survived.
	Spec() (*Spec, error)
}

// A Spec is a contract bound to one implementation. Name, Contract, Ops and
// Play are required.
//
// Every contract gets three invariants besides its own: <contract>.no-crash,
// .no-deadlock and .no-spin. With Shutdown set it gets .no-goroutine-leak too.
type Spec struct {
	// Name names the target in reports, and the folder of its saved scenarios.
	Name string
	// Contract is a short word for the kind of code, such as "limiter".
	Contract string
	// Invariants are those that the target's declared policy calls for.
	Invariants []*Invariant
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string
	// Declarations, if set, lists what the target has not declared and could, those
	// that give up least first.
	Declarations func() []Declaration

	// Config lists the dimensions of a configuration.
	Config []*Field
	// Pinned, if set, holds the only configurations to search. They are never shrunk.
	Pinned []Args
	// Fit, if set, returns the valid configuration nearest to the one given. It
	// is for rules that span fields, such as min <= max, and must be idempotent.
	Fit func(Args) Args
	// Ops lists the kinds of step, the plainest first: shrinking prefers those.
	Ops []*Op
	// Shutdown is the operation after which no goroutine may remain; see
	// [Run.Closed]. It need not be in Ops.
	Shutdown *Op

	// DrawConfig generates a configuration. If nil, each field is drawn with [Gen.Arg].
	DrawConfig func(*Gen) Args
	// DrawSteps generates steps for Gen.Config. If nil, [Gen.Steps] draws them from Ops.
	DrawSteps func(*Gen) []Step
	// Sweep, if set, lists scenarios that are each played once before any is drawn, with the
	// first pinned configuration or the plain one. It is asked again as they add to Gen.Seen.
	// With no budget the search plays them all, and <contract>.swept says whether it has.
	Sweep func(*Gen) [][]Step

	// Play builds a fresh instance of the code under test, plays one scenario
	// against it, then heals every fault and demands recovery.
	Play func(Run)
	// StepCost is roughly the CPU time of one step, besides its calls to
	// [Run.Go], [Run.Settle] and [Run.Sleep]. A search of fixed size adds up
	// these estimates instead of reading a clock. Zero means 100ns.
	StepCost time.Duration
	// MaxDelay, if set, lets the schedule stop goroutines for up to this long in all,
	// so that a timer fires while one could still run. Leave it 0 to judge exact times.
	MaxDelay time.Duration
	// Timeline is how many of a scenario's last notes are shown. Zero means 9.
	Timeline int
}

// Spec returns s, so that a Spec is a [Target] by itself.
func (s *Spec) Spec() (*Spec, error) { return s, nil }

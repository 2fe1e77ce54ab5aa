package contract

import (
	"iter"
	"time"
)

// Horizon bounds the virtual time of a scenario. Steps that would begin after
// it are not played, and [Run.Sleep] stops at twice as much.
const Horizon = 100 * 365 * 24 * time.Hour

// A Run is one play of one scenario, in virtual time and one goroutine at a time.
// Only Shakedown implements it, and methods may be added.
//
// The goroutine that calls Spec.Play is the driver. The methods under "Playing"
// and "Driving" are for it alone; the rest may be called from any goroutine.
// State that the driver shares with hooks needs a mutex of its own, never held
// across a call into the target.
type Run interface {
	// Playing.

	// Config returns the scenario's configuration.
	Config() Args
	// Refuse says that the target does not take this configuration. The
	// scenario is counted and skipped, and Play should return.
	Refuse(err error)
	// Offer says whether the target offers op, which it does unless told otherwise.
	// If not, such steps are not generated or yielded, and invariants that need it
	// are left out.
	Offer(op *Op, offered bool)
	// Steps yields the steps with repeats unrolled. A [Together] is yielded as
	// one step: start each of its [Step.Parts] with Go, then Settle.
	Steps() iter.Seq[*Step]
	// BeginsWith reports whether the first step is one of op, before Steps has yielded it.
	BeginsWith(op *Op) bool
	// Round returns how often the body of the innermost repeat around the
	// current step has been played before, and 0 outside a repeat.
	Round() int64
	// Closed says that the target has been shut down and every call has been let
	// go. A goroutine that remains some virtual minutes after Play is a leak.
	Closed()

	// Driving.

	// Go calls f on a new goroutine, as any call that may block must be made. It
	// starts once the driver blocks, as in Settle. A panic that escapes f breaks no-crash.
	Go(f func())
	// Settle returns when every other goroutine is blocked. No time passes, unless
	// one of them loops until it does.
	Settle()
	// Sleep settles, lets d pass and settles again.
	Sleep(d time.Duration)
	// Goroutines counts those of this scenario.
	Goroutines() int
	// OnJam sets what to do when a goroutine waits for a lock, or in a loop: the
	// target may be waiting for a hook of ours. The driver calls release from Settle.
	// It should let held hooks go, and report whether there were any.
	OnJam(release func() bool)
	// Overdue sets a function that is asked, from outside the bubble, when the target
	// spins or stops virtual time. If it can prove that no tick of a real clock would
	// help, it says why and at what time, and otherwise returns "". On the stock
	// runtime, only such a proof makes a stall a violation.
	Overdue(prove func() (why string, at time.Duration))
	// Skimming reports whether this is a search's first look at the scenario. If
	// it fails or stalls it is played again, so for now a driver may leave out
	// what only serves to prove a stall, or to place a failure at its step.
	Skimming() bool

	// Judging.

	// Pass counts a check of inv that held, and that could have failed: call it only
	// where the scenario has reached the bound that inv is about.
	Pass(inv *Invariant)
	// Fail counts a check of inv that did not hold. The message should say what
	// happened and what was wanted. The scenario goes on.
	Fail(inv *Invariant, format string, args ...any)
	// Check calls Pass or Fail, and returns ok.
	Check(inv *Invariant, ok bool, format string, args ...any) bool
	// Equal checks that got and want are equal by go-cmp, and shows their diff.
	Equal(inv *Invariant, what string, got, want any) bool
	// Cover says that inv, which is about the long run, has now held for so many
	// periods in a row. Its verdict gives the most that any scenario covered.
	Cover(inv *Invariant, periods int64)
	// Blame is Fail, with a few words for what is wrong. Failures with the same words are
	// one bug, whatever steps have led to them.
	Blame(inv *Invariant, flaw, format string, args ...any)
	// Later returns a Blame for this moment, to call once more is known. The timeline then ends here.
	Later() func(inv *Invariant, flaw, format string, args ...any)
	// Doubt says that the target needs what the contract cannot give it. Nothing that fails
	// from now on is a violation, and the search ends with an inconclusive verdict.
	Doubt(format string, args ...any)
	// Excuse says that the target has been let down in a way that it may not mind. The scenario
	// goes on, and its next failure is taken as a Doubt with this text.
	Excuse(format string, args ...any)
	// Unconfirmed says that inv looks broken, and that the scenario cannot prove it. Unless
	// another does, its verdict is inconclusive.
	Unconfirmed(inv *Invariant, format string, args ...any)
	// Unswept says what the scenario has left unjudged, or has seen and Spec.Sweep will not reach.
	// If the scenario is one of the sweep's, <contract>.swept is not-exercised for that reason.
	Unswept(format string, args ...any)
	// Stop ends Steps early, for when a failure leaves nothing more to judge.
	Stop()

	// Telling.

	// Now returns the virtual time since the scenario began.
	Now() time.Duration
	// Skip adds d to Now without waking anything, for a target that takes time
	// as an argument. The next Go, Settle or Sleep makes time.Now catch up.
	Skip(d time.Duration)
	// Note adds an event to the timeline. The lane names who acted. The
	// arguments are formatted later, so they must not change.
	Note(lane, format string, args ...any)
	// Log adds a line that the target has logged. The timeline keeps the last few.
	Log(line string)
	// Name gives the calling goroutine a lane, by which a schedule or a deadlock is told.
	Name(lane string)
	// Fired notes that the fault which a step of op planned has really happened.
	Fired(op *Op, format string, args ...any)
	// Measure records a quantity and its bound, 0 for none, for a report to draw.
	Measure(name string, value, bound float64)
	// Saw names a place at which the target could be given a fault; see [Site].
	Saw(site string)
	// Tracing reports whether notes are kept, so a hot path can skip making them.
	Tracing() bool
	// Spend adds to the estimate of work done (see Spec.StepCost) and shows that
	// the target is alive. Call it from hooks that run many times in one step.
	Spend(cost time.Duration)
}

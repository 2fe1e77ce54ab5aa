// Package sched runs a function in a bubble whose goroutines run one at a time, in
// an order that a [Schedule] gives. That takes a program built with the edits in
// the folder patch, and package build makes one.
//
// Nothing here is safe for concurrent use, but for [Pulse] and [Abandon]: the
// functions are for the caller of [Run], and for whoever holds the baton meanwhile.
package sched

import (
	"time"
	_ "unsafe" // for go:linkname
)

// PlayerEnv tells the edited runtime that the process exists to play scenarios.
// Goroutines and times from its start-up then become part of the bubble.
const PlayerEnv = "SHAKEDOWN_PLAYER"

// link is filled in by the edited runtime, and stays zero on the stock one.
//
//go:linkname link
var link shared

// On reports whether this program has the edited runtime.
//
//go:norace
func On() bool { return link.run != nil }

// Options says how to run.
type Options struct {
	// Trace keeps the [Events], and where each lock was taken.
	Trace bool
	// MaxDelay, if positive, lets a timer that is no further away fire while a
	// goroutine could still run.
	MaxDelay time.Duration
	// SpinSteps is the number of steps without rest that ends the run.
	SpinSteps int64
}

// A Result is how a run ended.
type Result struct {
	End End
	// Culprit is the ID of the goroutine that spun or crashed, and Value its panic.
	Culprit uint64
	Value   any
	// Left holds the goroutines that had not ended.
	Left []Goroutine
}

// Run calls body as the driver of a run. A process has one run at a time.
//
//go:norace
func Run(s Schedule, opts Options, body func()) Result {
	link.quiet, link.trace, link.maxDelay, link.spinSteps = harness, opts.Trace, int64(opts.MaxDelay), opts.SpinSteps
	end := link.run(s, body)
	return Result{end, link.culprit, link.value, link.left}
}

// Alone reports whether the run has no goroutine but its driver, and no timer.
//
//go:norace
func Alone() bool { return link.alone() }

// Restart has the driver of a run that is [Alone] begin another.
//
//go:norace
func Restart(s Schedule) { link.restart(s) }

// Wait blocks the driver until the given time, and until all others are blocked.
//
//go:norace
func Wait(until time.Duration) Wake { return link.wait(Epoch + int64(until)) }

// Interrupt has the driver's wait end [Early].
//
//go:norace
func Interrupt() { link.interrupt = true }

// Now returns the virtual time since the run began.
//
//go:norace
func Now() time.Duration { return time.Duration(*link.now - Epoch) }

// Rest says that the run has made progress, and restarts the count of steps towards a spin.
//
//go:norace
func Rest() { link.restless = 0 }

// Mark calls Rest, and sets the number by which the driver knows where it is.
//
//go:norace
func Mark(n int64) { link.restless, link.mark = 0, n }

// SetSpinSteps changes [Options.SpinSteps] for the rest of the run.
//
//go:norace
func SetSpinSteps(n int64) { link.spinSteps = n }

// Name names the calling goroutine.
//
//go:norace
func Name(name string) { link.name(name) }

// Counts returns the steps and the hand-overs of the run.
//
//go:norace
func Counts() (steps, switches int64) { return link.steps, link.switches }

// Goroutines counts all the goroutines of the run, and those that wait for a lock.
//
//go:norace
func Goroutines() (all, jammed int) { return link.members, link.jammed }

// List describes the goroutines of the run.
//
//go:norace
func List() []Goroutine { return link.list() }

// Pauses returns the pauses that the run has made, or nil if there were too many to keep.
//
//go:norace
func Pauses() []Pause {
	if link.overflow {
		return nil
	}
	return append([]Pause{}, link.pauses...)
}

// Events returns what happened from each pause of a traced run to the end of its step.
//
//go:norace
func Events() []Event { return link.events }

// Pulse returns a number that grows while the run does anything, and whether all its
// goroutines are blocked, some of them on the world outside.
//
//go:norace
func Pulse() (beats int64, outside bool) { return link.pulse() }

// Abandon ends the run from outside.
//
//go:norace
func Abandon() { link.abandon() }

// Lingering counts the goroutines that the last run left, less those that have been
// woken since, as by a finalizer.
//
//go:norace
func Lingering() int { return link.lingering() }

// MapLoops is for any goroutine of a player, outside a run. Its loops over maps are numbered from 1.
// It returns the latest, and an earlier one that has come to another entry since the goroutine
// last asked, or 0. On the stock runtime both are 0.
//
//go:norace
func MapLoops() (begun, resumed uint32) {
	if !On() {
		return 0, 0
	}
	return link.mapLoops()
}

// Enter makes the calling goroutine part of p, or with nil of no process. It returns the
// one that it was part of. On the stock runtime there are none.
//
//go:norace
func Enter(p *Process) (was *Process) {
	if !On() {
		return nil
	}
	return link.enter(p)
}

// Current returns the process of the calling goroutine, or nil. Any goroutine may call it.
//
//go:norace
func Current() *Process {
	if !On() {
		return nil
	}
	return link.process()
}

// EndProcess says that p is gone.
//
//go:norace
func EndProcess(p *Process) { p.Ended, p.closed = true, nil }

// HasEnded reports whether p, which may be nil, is gone. Any goroutine may ask.
//
//go:norace
func HasEnded(p *Process) bool { return p != nil && p.Ended }

package chaos

import (
	"sync/atomic"

	"github.com/shakedown/shakedown/contract"
)

// A worldRun is one world's view of the run. It drops the checks and notes of a hidden world,
// which is played only to learn from, and of a world that has been stopped.
type worldRun struct {
	contract.Run
	hidden          bool
	stopped, failed atomic.Bool
}

func (r *worldRun) silent() bool { return r.hidden || r.stopped.Load() }

func (r *worldRun) Stop() {
	r.stopped.Store(true)
	if !r.hidden {
		r.Run.Stop()
	}
}

func (r *worldRun) Tracing() bool { return !r.silent() && r.Run.Tracing() }

func (r *worldRun) Pass(inv *contract.Invariant) {
	if !r.silent() {
		r.Run.Pass(inv)
	}
}

func (r *worldRun) Fail(inv *contract.Invariant, format string, args ...any) {
	r.Blame(inv, "", format, args...)
}

func (r *worldRun) Blame(inv *contract.Invariant, flaw, format string, args ...any) {
	r.failed.Store(true)
	if !r.silent() {
		r.Run.Blame(inv, flaw, format, args...)
	}
}

func (r *worldRun) Check(inv *contract.Invariant, ok bool, format string, args ...any) bool {
	if ok {
		r.Pass(inv)
	} else {
		r.Fail(inv, format, args...)
	}
	return ok
}

func (r *worldRun) Note(lane, format string, args ...any) {
	if r.Tracing() {
		r.Run.Note(lane, format, args...)
	}
}

func (r *worldRun) Fired(op *contract.Op, format string, args ...any) {
	if !r.silent() {
		r.Run.Fired(op, format, args...)
	}
}

func (r *worldRun) Measure(name string, value, bound float64) {
	if r.Tracing() {
		r.Run.Measure(name, value, bound)
	}
}

func (r *worldRun) Unswept(format string, args ...any) {
	if !r.hidden {
		r.Run.Unswept(format, args...)
	}
}

func (r *worldRun) Saw(site string) {
	if !r.silent() {
		r.Run.Saw(site)
	}
}

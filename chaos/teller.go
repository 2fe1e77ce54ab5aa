package chaos

import (
	"sync/atomic"

	"github.com/shakedown/shakedown/contract"
)

// A teller is the run as one world has it. It passes nothing on from a world that is only there
// to be compared with, nor from one that has been given up.
type teller struct {
	contract.Run
	aside           bool
	stopped, failed atomic.Bool
}

func (t *teller) silent() bool { return t.aside || t.stopped.Load() }

func (t *teller) Stop() {
	if t.stopped.Store(true); !t.aside {
		t.Run.Stop()
	}
}

func (t *teller) Tracing() bool { return !t.silent() && t.Run.Tracing() }

func (t *teller) Pass(inv *contract.Invariant) {
	if !t.silent() {
		t.Run.Pass(inv)
	}
}

func (t *teller) Fail(inv *contract.Invariant, format string, args ...any) {
	t.Blame(inv, "", format, args...)
}

func (t *teller) Blame(inv *contract.Invariant, flaw, format string, args ...any) {
	if t.failed.Store(true); !t.silent() {
		t.Run.Blame(inv, flaw, format, args...)
	}
}

func (t *teller) Check(inv *contract.Invariant, ok bool, format string, args ...any) bool {
	if ok {
		t.Pass(inv)
	} else {
		t.Fail(inv, format, args...)
	}
	return ok
}

func (t *teller) Note(lane, format string, args ...any) {
	if t.Tracing() {
		t.Run.Note(lane, format, args...)
	}
}

func (t *teller) Fired(op *contract.Op, format string, args ...any) {
	if !t.silent() {
		t.Run.Fired(op, format, args...)
	}
}

func (t *teller) Measure(name string, value, bound float64) {
	if t.Tracing() {
		t.Run.Measure(name, value, bound)
	}
}

func (t *teller) Saw(site string) {
	if !t.silent() {
		t.Run.Saw(site)
	}
}

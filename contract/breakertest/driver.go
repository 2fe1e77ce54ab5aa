package breakertest

import (
	"errors"

	"github.com/shakedown/shakedown/contract"
)

// A driver drives one breaker.
type driver struct {
	*Target
	run    contract.Run
	config Config
	ops    Ops
	model  *model

	calls   int
	running []*call // in the service, and not yet told to end
	taken   slots
	broken  bool
}

// A move is what one call does in a step: it arrives, it ends, or both.
type move struct {
	*call
	arrives, ends bool
}

func (t *Target) play(run contract.Run) {
	d := &driver{Target: t, run: run, config: t.config(run.Config())}
	var err error
	d.ops, err = t.New(d.config)
	if err == nil && d.ops.Call == nil {
		err = errors.New("its Ops have no Call")
	}
	if err != nil {
		run.Refuse(err)
		return
	}
	d.model = newModel(t, d.config, run)
	run.Offer(opClose, d.ops.Close != nil)
	run.Settle() // its goroutines get ready
	for step := range run.Steps() {
		d.do(step.Parts()...)
	}
	d.recover()
}

// race makes the moves at once, and judges them when all has settled.
func (d *driver) race(moves []move) {
	for _, m := range moves {
		if m.arrives {
			d.run.Go(func() { d.makeCall(m.call, !m.ends) })
		} else {
			m.release()
		}
	}
	d.run.Settle()
	for i := range moves {
		m := &moves[i]
		m.observe()
		if !m.admitted {
			m.ends = false
		}
		d.checkReturned(*m)
	}
	if !d.broken {
		d.checkExplained(moves)
	}
	for _, m := range moves {
		if m.seen.returned {
			d.taken.remove(m.slot)
		} else {
			d.running = append(d.running, m.call)
		}
	}
}

// fail ends the scenario, because the breaker's state is no longer known.
func (d *driver) fail(inv *contract.Invariant, format string, args ...any) {
	if !d.broken {
		d.broken = true
		d.run.Fail(inv, format, args...)
		d.run.Stop()
	}
}

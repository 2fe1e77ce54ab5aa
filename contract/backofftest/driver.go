package backofftest

import (
	"errors"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A driver plays one scenario, and tells the oracle what it sees.
type driver struct {
	oracle
	ops Ops
	// gaveUp says that Next has nothing more to give, and retried that Retry has
	// left the backoff in a state that the contract does not specify.
	gaveUp, retried bool
}

func (t *Target) play(run contract.Run) {
	d := &driver{oracle: oracle{Target: t, Config: configOf(run.Config()), run: run}}
	if !d.renew() {
		return
	}
	d.declare()
	if t.ChecksConfig {
		t.checkRefusesInvalid(run, d.Config)
	}
	for step := range run.Steps() {
		if !d.do(step) {
			return
		}
	}
}

func (d *driver) renew() bool {
	ops, err := d.New(d.Config)
	if d.ChecksConfig && !d.run.Check(checksConfig, err == nil, "it refused a configuration that makes sense: %v", err) {
		return false
	}
	if err == nil && ops.Next == nil && ops.Retry == nil {
		err = errors.New("its Ops have neither Next nor Retry")
	}
	if err != nil {
		d.run.Refuse(err)
		return false
	}
	d.ops, d.gaveUp, d.retried = ops, false, false
	d.beginNew()
	return true
}

func (d *driver) reset() {
	d.run.Note("", "reset")
	d.ops.Reset()
	d.gaveUp, d.retried = false, false
	d.beginAfterReset()
}

func (d *driver) restart() bool {
	if d.ops.Reset == nil {
		return d.renew()
	}
	d.reset()
	return true
}

func (d *driver) next(work time.Duration) bool {
	if d.gaveUp {
		return true
	}
	if !d.wait(work) {
		return false
	}
	delay, ok := d.ops.Next()
	if d.gaveUp = !ok; d.gaveUp {
		d.checkGivingUp(d.run.Now())
		return true
	}
	tick := d.checkDelay(d.run.Now(), delay, 0)
	return d.wait(max(delay, tick))
}

// wait lets time pass. Thousands of long delays would pass the horizon, so when
// there is no budget to count them, those that do not fit are not waited for.
func (d *driver) wait(length time.Duration) bool {
	if length > contract.Horizon-d.run.Now() {
		return d.Budget == 0
	}
	if length > 0 {
		d.run.Sleep(length)
	}
	return true
}

package breakertest

import (
	"slices"
	"time"
)

// recover ends every call, and demands that a healthy service gets its traffic back.
func (d *driver) recover() {
	for len(d.running) > 0 && !d.broken {
		d.do(opFinish.With())
	}
	d.heal()
	if d.broken {
		for _, c := range d.running {
			c.release()
		}
		if d.ops.Close != nil { // it may reset what the next scenario would find
			d.run.Settle()
			d.run.Go(d.ops.Close)
			d.run.Settle()
		}
		return
	}
	if d.ops.Close != nil {
		d.ops.Close()
		d.run.Closed()
	}
}

func (d *driver) heal() {
	if d.broken {
		return
	}
	d.run.Note("", "the service is healthy from here on")
	cool := opSleep.With(length.Is(d.config.Cooldown + d.Slack + time.Nanosecond))
	d.do(opCall.With())
	for i := 0; i < d.config.Successes && d.mayBeTripped(); i++ {
		if i == 0 || d.PacesTrials {
			d.do(cool)
		}
		d.do(opCall.With())
	}
	// Only a closed breaker takes more than its trials at once.
	for range d.config.Trials + 1 {
		d.do(opBegin.With())
	}
	for len(d.running) > 0 && !d.broken {
		d.do(opFinish.With())
	}
}

func (d *driver) mayBeTripped() bool {
	return !d.broken && slices.ContainsFunc(d.model.states, func(s state) bool { return s.flaw == nil && s.phase != closed })
}

package intervaltest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A driver plays one scenario.
type driver struct {
	*Target
	run contract.Run
}

func (t *Target) play(run contract.Run) {
	d := driver{t, run}
	for step := range run.Steps() {
		switch args := step.Args; {
		case run.Round() > 0: // the same arguments would give the same results
		case step.Op == opRateTrips:
			d.checkTrips(duration.In(args), func(v time.Duration) time.Duration { return t.ToInterval(t.ToRate(v)) })
		case step.Op == opTokenTrips:
			if r := rate.In(args); r > 0 && moderate(r) {
				d.checkTrips(duration.In(args), func(v time.Duration) time.Duration { return t.ToDuration(t.ToTokens(v, r), r) })
			}
		default:
			d.checkCall(step.Op, args)
		}
	}
}

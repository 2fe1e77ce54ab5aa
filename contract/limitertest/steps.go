package limitertest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	tokens  = contract.Int("n", 1, 1, 2*maxBurst)
	length  = contract.Duration("for", time.Second, 0, contract.Horizon)
	ago     = contract.Duration("ago", time.Second, 0, 24*time.Hour)
	edge    = contract.Choice("edge", "owed", "nearly")
	timeout = contract.Duration("timeout", 0, 0, contract.Horizon) // 0 for none
	ctx     = contract.Choice("context", "live", "cancelled")
	which   = contract.Int("which", 0, 0, maxWaiters)
	key     = contract.Int("key", 1, 1, maxClients)
	guests  = contract.Int("keys", 1, 1, maxCrowd)
	every   = contract.Duration("every", time.Second, 1, contract.Horizon)
	wraps   = contract.Choice("overflows", "sum", "duration", "32-bits")
)

var (
	opAllowN = &contract.Op{Name: "allow-n", Fields: []*contract.Field{tokens.Field}, Races: true}
	opAllow  = &contract.Op{Name: "allow", Races: true}
	// opStale calls AllowN with a timestamp from the past.
	opStale = &contract.Op{Name: "allow-stale", Fields: []*contract.Field{ago.Field, tokens.Field}}
	opSleep = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}}
	// opSleepUntil sleeps to the first nanosecond at which n tokens are owed, or
	// to the last at which they must be refused.
	opSleepUntil = &contract.Op{Name: "sleep-until", Fields: []*contract.Field{edge.Field, tokens.Field}}
	// opWait calls Wait and sleeps until it is due; opStartWait leaves it running.
	opWait      = &contract.Op{Name: "wait"}
	opStartWait = &contract.Op{Name: "start-wait", Fields: []*contract.Field{ctx.Field, timeout.Field}, Races: true}
	// opCancel cancels one of the Waits that are running.
	opCancel  = &contract.Op{Name: "cancel", Fields: []*contract.Field{which.Field}}
	opSetRate = &contract.Op{Name: "set-rate", Fields: []*contract.Field{rate.Field}}
	// opAllowKey asks for one of a few keys. opAllow asks for the first of them.
	opAllowKey = &contract.Op{Name: "allow-key", Fields: []*contract.Field{key.Field}, Races: true}
	// opCrowd asks once for each of so many keys that were never seen before.
	opCrowd = &contract.Op{Name: "crowd", Fields: []*contract.Field{guests.Field}}
	// opTick sleeps to the next multiple of a period. The other steps of a together
	// start at that instant, and so race the limiter's own timers.
	opTick = &contract.Op{Name: "next-tick", Fields: []*contract.Field{every.Field}, Races: true}
	// opHuge calls AllowN for so many tokens that careless arithmetic overflows.
	opHuge = &contract.Op{Name: "allow-huge", Fields: []*contract.Field{wraps.Field}}

	allOps = []*contract.Op{opAllowN, opAllow, opStale, opSleep, opSleepUntil, opWait, opStartWait, opCancel, opSetRate, opAllowKey, opCrowd, opTick, opHuge}

	// opClose is not a step: it ends every scenario.
	opClose = &contract.Op{Name: "close"}
)

// declare tells the run which steps this limiter has an operation for.
func (d *driver) declare() {
	d.run.Offer(opAllowN, d.ops.AllowN != nil)
	d.run.Offer(opAllow, d.ops.allows())
	d.run.Offer(opStale, d.ops.AllowN != nil && d.StaleClock)
	d.run.Offer(opWait, d.ops.Wait != nil)
	d.run.Offer(opStartWait, d.ops.Wait != nil)
	d.run.Offer(opCancel, d.ops.Wait != nil && d.cancels())
	d.run.Offer(opSetRate, d.ops.SetRate != nil)
	d.run.Offer(opAllowKey, d.ops.AllowKey != nil)
	d.run.Offer(opCrowd, d.ops.AllowKey != nil)
	d.run.Offer(opTick, d.ops.AllowKey != nil || d.Policy == SteppedBucket)
	d.run.Offer(opHuge, d.ops.AllowN != nil && d.Extremes && !d.AdmitsOversize)
	d.run.Offer(opClose, d.ops.Close != nil)
}

func (d *driver) do(step *contract.Step) {
	switch step.Op {
	case opAllowN:
		d.ask(request{at: d.now, n: d.tokensIn(step)})
	case opAllow:
		d.ask(request{at: d.now, n: 1, ownClock: true})
	case opStale:
		d.ask(request{at: d.now - ago.In(step.Args), n: d.tokensIn(step)})
	case opSleep:
		d.calls, d.askedSinceSleep = 0, 0
		d.sleep(length.In(step.Args))
	case opSleepUntil:
		d.calls, d.askedSinceSleep = 0, 0
		if n := d.tokensIn(step); edge.In(step.Args) == "owed" {
			d.sleepUntil(d.floor.when(n))
		} else {
			d.sleepUntil(d.ceiling.when(n) - 1)
		}
	case opWait:
		d.wait()
	case opStartWait:
		d.startWait(ctx.In(step.Args) == "cancelled", timeout.In(step.Args))
	case opCancel:
		d.cancel(which.In(step.Args))
	case opSetRate:
		d.setRate(d.takenRate(rate.In(step.Args), d.config.Burst))
	case opAllowKey:
		d.askFor(d.accountOf(key.In(step.Args)))
	case opCrowd:
		d.crowd(guests.In(step.Args))
	case opTick:
		d.calls, d.askedSinceSleep = 0, 0
		d.sleepUntil(d.nextTick(step))
	case opHuge:
		d.askHuge(wraps.In(step.Args))
	default:
		d.race(step.Steps)
	}
}

func (d *driver) tokensIn(step *contract.Step) int {
	n := tokens.In(step.Args)
	if d.AdmitsOversize {
		return min(n, d.config.Burst)
	}
	return n
}

package pooltest

import (
	"cmp"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	weight  = contract.Int("weight", 1, 1, maxLeases)
	key     = contract.Choice("key", "a", "b", "c")
	ctx     = contract.Choice("context", "live", "cancelled")
	timeout = contract.Duration("timeout", 0, 0, maxTimeout) // 0 for none
	which   = contract.Int("which", 0, 0, 2000)              // from the oldest, wrapping round
	length  = contract.Duration("for", time.Second, 0, 20*maxTimeout)
	first   = contract.Choice("first", "release", "cancel")
	newSize = contract.Int("to", 1, 1, maxLeases)
	hook    = contract.Choice("hook", hookCreate, hookDestroy, hookValid)
	outcome = contract.Choice("outcome", succeeds, fails, panics, exits)
	how     = contract.Choice("how", fails, panics, exits)
	heed    = contract.Choice("context", "ignored", "heeded")
)

var (
	opAcquire = &contract.Op{Name: "acquire", Fields: []*contract.Field{weight.Field, key.Field, ctx.Field, timeout.Field}, Terse: true, Races: true}
	opRelease = &contract.Op{Name: "release", Fields: []*contract.Field{which.Field}, Terse: true, Races: true}
	opCancel  = &contract.Op{Name: "cancel", Fields: []*contract.Field{which.Field}, Terse: true, Races: true}
	opSleep   = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}}
	opDiscard = &contract.Op{Name: "discard", Fields: []*contract.Field{which.Field}, Terse: true, Races: true}
	opPrewarm = &contract.Op{Name: "prewarm", Fields: []*contract.Field{key.Field, ctx.Field}, Terse: true, Races: true}
	opResize  = &contract.Op{Name: "resize", Fields: []*contract.Field{newSize.Field}, Races: true}
	opClose   = &contract.Op{Name: "close", Races: true}
	opRetire  = &contract.Op{Name: "retire", Fields: []*contract.Field{key.Field}, Terse: true}
	opStats   = &contract.Op{Name: "stats", Fields: []*contract.Field{key.Field}, Terse: true}
	// opRenew is for a lease that is out, or with none for the last that ended.
	opRenew = &contract.Op{Name: "renew", Fields: []*contract.Field{which.Field}, Terse: true}
	// opHandOff releases a lease and cancels a waiter on one goroutine.
	opHandOff = &contract.Op{Name: "hand-off", Fields: []*contract.Field{first.Field, which.Field}}
	// opReleaseAll cancels every waiter and releases every lease.
	opReleaseAll   = &contract.Op{Name: "release-all"}
	opReleaseAgain = &contract.Op{Name: "release-again", Races: true}

	// opSpoil makes Valid say no to a resource from now on.
	opSpoil = &contract.Op{Name: "spoil", Fields: []*contract.Field{which.Field}, Terse: true, Fault: true}
	// opFault, opSlow and opHold are for the next call of a hook. A held one stays
	// blocked until opResume says how it ends.
	opFault  = &contract.Op{Name: "fault", Fields: []*contract.Field{hook.Field, how.Field}, Fault: true}
	opSlow   = &contract.Op{Name: "slow", Fields: []*contract.Field{hook.Field, length.Field, outcome.Field, heed.Field}, Fault: true}
	opHold   = &contract.Op{Name: "hold", Fields: []*contract.Field{hook.Field, heed.Field}, Fault: true}
	opResume = &contract.Op{Name: "resume", Fields: []*contract.Field{outcome.Field, which.Field}, Races: true}

	// A pool with Connect has these faults instead. The first four are for the next dial or
	// Close. opStall holds back the reply to the next handshake or ping; that to a request is
	// held back in any case.
	opRefuseDial = &contract.Op{Name: "refuse-dial", Fault: true}
	opSlowDial   = &contract.Op{Name: "slow-dial", Fields: []*contract.Field{length.Field, outcome.Field}, Fault: true}
	opIgnoreDial = &contract.Op{Name: "ignore-dial", Fault: true}
	opSlowClose  = &contract.Op{Name: "slow-close", Fields: []*contract.Field{length.Field}, Fault: true}
	opStall      = &contract.Op{Name: "stall-read", Fields: []*contract.Field{length.Field}, Fault: true}
	opReset      = &contract.Op{Name: "reset", Fields: []*contract.Field{which.Field}, Terse: true, Fault: true, Races: true}
	opHangUp     = &contract.Op{Name: "hang-up", Fields: []*contract.Field{which.Field}, Terse: true, Fault: true, Races: true}

	networkOps = []*contract.Op{opRefuseDial, opSlowDial, opIgnoreDial, opSlowClose, opReset, opHangUp, opStall}
	allOps     = append([]*contract.Op{
		opAcquire, opRelease, opCancel, opSleep, opDiscard, opPrewarm, opResize, opClose,
		opHandOff, opReleaseAll, opReleaseAgain, opSpoil, opFault, opSlow, opHold, opResume, opRetire, opStats, opRenew,
	}, networkOps...)

	// These are not steps, but things that a pool may lack.
	hasResources = &contract.Op{Name: "resources"}
	hasWarmth    = &contract.Op{Name: "prewarmed-resources"}
	hasTimeout   = &contract.Op{Name: "idle-timeout"}
)

// declare tells the run what this pool offers. Some of that shows only in use, so
// it is said at the end, and a later scenario may show otherwise.
func (d *driver) declare() {
	d.lock()
	defer d.mu.Unlock()
	d.run.Offer(opPrewarm, d.ops.Prewarm != nil)
	d.run.Offer(opResize, d.ops.Resize != nil)
	d.run.Offer(opClose, d.ops.Close != nil)
	d.run.Offer(opRetire, d.ops.Retire != nil)
	d.run.Offer(opStats, d.ops.Stats != nil)
	d.run.Offer(opRenew, d.renewable)
	d.run.Offer(opReleaseAgain, d.SurvivesDoubleRelease)
	d.run.Offer(opSpoil, d.Validates)
	d.run.Offer(opDiscard, d.discards)
	d.run.Offer(hasWarmth, d.ops.Prewarm != nil && d.sharing())
	d.run.Offer(hasTimeout, d.made > 0 && d.config.IdleTimeout > 0)
	d.run.Offer(hasResources, d.made > 0)
	d.run.Offer(opResume, d.made > 0)
	for _, op := range []*contract.Op{opFault, opSlow, opHold} {
		d.run.Offer(op, d.made > 0 && d.Connect == nil)
	}
	for _, op := range networkOps {
		d.run.Offer(op, d.Connect != nil && (op != opStall || d.sendsNonRequests))
	}
}

// start begins a step, with the lock held. It returns what is left to do with the
// lock released, on a goroutine of its own, or nil.
func (d *driver) start(step *contract.Step) func() {
	args := step.Args
	if step.Op.Fault && slices.Contains(networkOps, step.Op) != (d.Connect != nil) {
		return nil // it is for the other kind of pool
	}
	switch step.Op {
	case opAcquire:
		return d.acquire(d.request(args), ctx.In(args) == "cancelled", timeout.In(args))
	case opRelease, opDiscard:
		return d.giveBack(pick(d.leases, which.In(args)), step.Op == opDiscard)
	case opCancel:
		return d.cancel(pick(d.waiters(), which.In(args)))
	case opHandOff:
		return d.handOff(first.In(args) == "cancel", which.In(args))
	case opReleaseAgain:
		return d.releaseAgain()
	case opPrewarm:
		return d.prewarm(d.request(args).Key, ctx.In(args) == "cancelled")
	case opResize:
		return d.resize(min(newSize.In(args), maxLeases/d.config.PerResource))
	case opRetire:
		return d.retire(d.request(args).Key)
	case opRenew:
		return d.renew(cmp.Or(pick(d.leases, which.In(args)), d.ended))
	case opClose:
		return d.close()
	case opResume:
		return d.resume(pick(d.held, which.In(args)), outcome.In(args))
	case opSpoil:
		d.spoil(which.In(args))
	case opFault:
		d.arm(hook.In(args), trap{op: opFault, outcome: how.In(args)})
	case opSlow:
		d.arm(hook.In(args), trap{op: opSlow, outcome: outcome.In(args), delay: length.In(args), heeds: heed.In(args) == "heeded"})
	case opHold:
		d.arm(hook.In(args), trap{op: opHold, outcome: succeeds, holds: true, heeds: heed.In(args) == "heeded"})
	case opRefuseDial:
		d.arm(hookCreate, trap{op: step.Op, outcome: fails})
	case opSlowDial:
		d.arm(hookCreate, trap{op: step.Op, outcome: outcome.In(args), delay: length.In(args), heeds: true})
	case opIgnoreDial:
		d.arm(hookCreate, trap{op: step.Op, outcome: fails, holds: true, heeds: true})
	case opSlowClose:
		d.arm(hookDestroy, trap{op: step.Op, outcome: succeeds, delay: length.In(args)})
	case opStall:
		d.arm(hookValid, trap{op: step.Op, outcome: succeeds, delay: length.In(args)})
	case opReset, opHangUp:
		d.breakConnection(step.Op, which.In(args))
	}
	return nil
}

func (d *driver) request(args contract.Args) Request {
	req := Request{Weight: 1}
	if d.Keyed {
		req.Key = key.In(args)
	}
	if d.Weighted {
		req.Weight = min(weight.In(args), d.size)
	}
	return req
}

func pick[T any](list []*T, n int) *T {
	if len(list) == 0 {
		return nil
	}
	return list[n%len(list)]
}

package pooltest

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

var (
	weight  = contract.Int("weight", 1, 1, maxLeases)
	key     = contract.Choice("key", "a", "b", "c")
	ctx     = contract.Choice("context", "live", "cancelled")
	timeout = contract.Duration("timeout", 0, 0, maxTimeout) // 0 for none
	which   = contract.Int("which", 0, 0, maxLeases)         // from the oldest, wrapping round
	length  = contract.Duration("for", time.Second, 0, 20*maxTimeout)
	first   = contract.Choice("first", "release", "cancel")
	newSize = contract.Int("to", 1, 1, maxLeases)
	hook    = contract.Choice("hook", hookCreate, hookDestroy, hookValid)
	outcome = contract.Choice("outcome", succeeds, fails, panics, exits)
	how     = contract.Choice("how", fails, panics, exits)
	heed    = contract.Choice("context", "ignored", "heeded")
)

func op(name string, races bool, fields ...*contract.Field) *contract.Op {
	terse := len(fields) > 0 && (fields[0] == weight.Field || fields[0] == which.Field || fields[0] == key.Field)
	return &contract.Op{Name: name, Races: races, Fields: fields, Terse: terse}
}

func faulty(name string, fields ...*contract.Field) *contract.Op {
	o := op(name, alone, fields...)
	o.Fault = true
	return o
}

const alone, races = false, true

var (
	opAcquire = op("acquire", races, weight.Field, key.Field, ctx.Field, timeout.Field)
	opRelease = op("release", races, which.Field)
	opCancel  = op("cancel", races, which.Field)
	opSleep   = op("sleep", alone, length.Field)
	opDiscard = op("discard", races, which.Field)
	opPrewarm = op("prewarm", races, key.Field)
	opResize  = op("resize", races, newSize.Field)
	opClose   = op("close", races)
	// opHandOff releases a lease and cancels a waiter in one breath.
	opHandOff = op("hand-off", alone, first.Field, which.Field)
	// opReleaseAll cancels every waiter and releases every lease.
	opReleaseAll   = op("release-all", alone)
	opReleaseAgain = op("release-again", races)

	// opSpoil makes Valid say no to a resource from now on.
	opSpoil = faulty("spoil", which.Field)
	// opFault, opSlow and opHold are for the next call of a hook. A held one stays
	// blocked until opResume says how it ends.
	opFault  = faulty("fault", hook.Field, how.Field)
	opSlow   = faulty("slow", hook.Field, length.Field, outcome.Field, heed.Field)
	opHold   = faulty("hold", hook.Field, heed.Field)
	opResume = op("resume", races, outcome.Field, which.Field)

	allOps = []*contract.Op{
		opAcquire, opRelease, opCancel, opSleep, opDiscard, opPrewarm, opResize, opClose,
		opHandOff, opReleaseAll, opReleaseAgain, opSpoil, opFault, opSlow, opHold, opResume,
	}

	// These are no steps, but things that a pool may lack.
	hasResources = op("resources", alone)
	hasTimeout   = op("idle-timeout", alone)
)

// declare tells the run what this pool lacks. Some of that shows only in use, so
// it is said at the end, and a later scenario may show otherwise.
func (w *world) declare() {
	w.mu.Lock()
	defer w.mu.Unlock()
	lacks := func(lacking bool, ops ...*contract.Op) {
		for _, op := range ops {
			if lacking {
				w.run.Lacks(op)
			}
		}
	}
	lacks(w.ops.Prewarm == nil, opPrewarm)
	lacks(w.ops.Resize == nil, opResize)
	lacks(w.ops.Close == nil, opClose)
	lacks(!w.SurvivesDoubleRelease, opReleaseAgain)
	lacks(!w.Validates, opSpoil)
	lacks(!w.discards, opDiscard)
	lacks(w.made == 0, hasResources, opFault, opSlow, opHold, opResume)
	lacks(w.made == 0 || w.config.IdleTimeout == 0, hasTimeout)
}

// start begins a step, with the lock held. It returns what is left to do with the
// lock released, on a goroutine of its own, or nil.
func (w *world) start(step *contract.Step) func() {
	args := step.Args
	switch step.Op {
	case opAcquire:
		return w.acquire(w.request(args), ctx.In(args) == "cancelled", timeout.In(args))
	case opRelease, opDiscard:
		return w.giveBack(pick(w.leases, which.In(args)), step.Op == opDiscard)
	case opCancel:
		return w.cancel(pick(w.waiters(), which.In(args)))
	case opHandOff:
		return w.handOff(first.In(args) == "cancel", which.In(args))
	case opReleaseAgain:
		return w.releaseAgain()
	case opPrewarm:
		return w.prewarm(w.request(args).Key)
	case opResize:
		return w.resize(min(newSize.In(args), maxLeases/w.config.PerResource))
	case opClose:
		return w.close()
	case opResume:
		return w.resume(pick(w.held, which.In(args)), outcome.In(args))
	case opSpoil:
		w.spoil(which.In(args))
	case opFault:
		w.arm(hook.In(args), trap{op: opFault, outcome: how.In(args)})
	case opSlow:
		w.arm(hook.In(args), trap{op: opSlow, outcome: outcome.In(args), delay: length.In(args), heeds: heed.In(args) == "heeded"})
	case opHold:
		w.arm(hook.In(args), trap{op: opHold, outcome: succeeds, holds: true, heeds: heed.In(args) == "heeded"})
	}
	return nil
}

func (w *world) request(args contract.Args) Request {
	req := Request{Weight: 1}
	if w.Keyed {
		req.Key = key.In(args)
	}
	if w.Weighted {
		req.Weight = min(weight.In(args), w.size)
	}
	return req
}

func pick[T any](list []*T, n int) *T {
	if len(list) == 0 {
		return nil
	}
	return list[n%len(list)]
}

package pooltest

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

const hookCreate, hookDestroy, hookValid = "create", "destroy", "valid"

// The ways in which a hook ends. Destroy has no way to fail, and Valid fails by saying no.
const succeeds, fails, panics, exits = "succeeds", "fails", "panics", "exits"

const hookCost = time.Microsecond

var errCreate = errors.New("injected failure of Create")

// injected is the value of a panic that the checker caused.
type injected struct{}

func (injected) Error() string { return "injected panic in a hook" }

// A trap is what one call of a hook is to do.
type trap struct {
	op      *contract.Op
	outcome string
	delay   time.Duration
	holds   bool
	// heeds says that it gives up when its context ends.
	heeds  bool
	hook   string
	resume chan string
}

// traps is the faults that are set, and the hooks that are caught in one.
type traps struct {
	armed    []*trap
	held     []*trap
	running  int
	panicked bool
	// allowance is how many more hooks may be called in this step at this time.
	allowance, allowedIn int
	allowedAt            time.Duration
	runaway              bool
}

func (d *driver) arm(hook string, t trap) {
	t.hook = hook
	if len(d.armed) < maxCalls && (hook != hookValid || d.Validates || d.Connect != nil) {
		d.armed = append(d.armed, &t)
	}
}

// disarm returns the trap that is set for the hook's next call, if any.
func (d *driver) disarm(hook string) *trap {
	i := slices.IndexFunc(d.armed, func(t *trap) bool { return t.hook == hook })
	if i < 0 {
		return nil
	}
	t := d.armed[i]
	d.armed = slices.Delete(d.armed, i, i+1)
	return t
}

// hookName returns what the timeline calls a hook.
func (d *driver) hookName(hook string) string {
	switch {
	case d.Connect == nil:
		return hook
	case hook == hookCreate:
		return "dial"
	}
	return "close"
}

func (d *driver) resume(t *trap, outcome string) func() {
	if t == nil {
		return nil
	}
	d.held = remove(d.held, t)
	return func() { t.resume <- outcome }
}

// releaseHooks lets every hook that is blocked go on as planned. It takes the lock.
func (d *driver) releaseHooks() bool {
	d.lock()
	defer d.mu.Unlock()
	held := d.held
	d.held = nil
	for _, t := range held {
		t.resume <- t.outcome
	}
	return len(held) > 0
}

// unjam lets the hooks go for a pool that waits for one, after which this step's call
// is not all that moves. It takes the lock.
func (d *driver) unjam() bool {
	released := d.releaseHooks()
	if released {
		d.arrival = arrival{}
	}
	return released
}

// heal ends every fault. It takes the lock.
func (d *driver) heal() {
	d.lock()
	d.armed = nil
	d.mu.Unlock()
	if d.releaseHooks() {
		d.run.Settle()
	}
}

// runTrap plays out the trap that is set for this hook, if any, and returns how the
// hook ends. It lets go of the lock while it waits.
func (d *driver) runTrap(ctx context.Context, hook string, r *Resource) string {
	d.run.Spend(hookCost)
	if !d.checkRests() {
		d.blockForGood()
	}
	t := d.disarm(hook)
	if t == nil {
		return succeeds
	}
	outcome, blocks := t.outcome, t.holds || t.delay > 0
	if blocks {
		d.run.Fired(t.op, "%s blocks on %v", d.hookName(hook), r)
		d.holdTrap(t)
		outcome = d.await(ctx, t)
	}
	if outcome == panics && !d.SurvivesHookPanic || outcome == exits && !d.SurvivesHookGoexit {
		outcome = fails
	}
	if outcome == fails && hook == hookDestroy {
		outcome = succeeds
	}
	if outcome != succeeds {
		if blocks {
			d.note(hooks, "%s %s on %v", d.hookName(hook), outcome, r)
		} else {
			d.run.Fired(t.op, "%s %s on %v", d.hookName(hook), outcome, r)
		}
		d.setbacks++
		d.panicked = d.panicked || outcome == panics
		d.disturbed = d.disturbed || hook != hookCreate
	}
	return outcome
}

// blockForGood blocks a hook for good, which is the one way to end a runaway's scenario.
func (d *driver) blockForGood() {
	d.running++
	d.runaway = true
	d.run.Stop()
	d.mu.Unlock()
	select {}
}

// holdTrap counts a trap as running, until await returns.
func (d *driver) holdTrap(t *trap) {
	t.resume = make(chan string, 1)
	d.held, d.running = append(d.held, t), d.running+1
}

// await lets go of the lock until the trap ends, and returns how it does.
func (d *driver) await(ctx context.Context, t *trap) string {
	var timer <-chan time.Time
	var done <-chan struct{}
	if !t.holds {
		timer = time.After(t.delay)
	}
	if t.heeds {
		done = ctx.Done()
	}
	d.mu.Unlock()
	defer func() {
		d.lock()
		d.held, d.running, d.lastActivity, d.unblocked = remove(d.held, t), d.running-1, d.run.Now(), d.run.Now()
	}()
	select {
	case outcome := <-t.resume:
		return outcome
	case <-timer:
		return t.outcome
	case <-done:
		return fails
	}
}

// abort ends a hook abruptly, if that is its outcome.
func abort(outcome string) {
	switch outcome {
	case panics:
		panic(injected{})
	case exits:
		runtime.Goexit()
	}
}

// The hooks take the lock.

func (d *driver) create(ctx context.Context, key string) (*Resource, error) {
	d.lock()
	defer d.mu.Unlock()
	if !d.Keyed {
		key = ""
	}
	d.made++
	r := &Resource{ID: d.made, Key: key, state: state{leasedAt: d.run.Now(), begun: d.run.Now(), dialled: d.Connect != nil, mayBeDropped: d.retiredIn == d.step || d.underWay(retiring)}}
	d.resources = append(d.resources, r)
	d.countResource(r, 1)
	d.measureResources(key)
	d.checkCreate(r)
	if outcome := d.runTrap(ctx, hookCreate, r); outcome != succeeds {
		d.createFailed = d.run.Now()
		d.forget(r)
		abort(outcome)
		return nil, errCreate
	}
	d.note(hooks, "makes %v", r)
	r.phase, r.idleAt, r.born = live, d.run.Now(), d.run.Now()
	return r, nil
}

func (d *driver) destroy(r *Resource) {
	d.lock()
	defer d.mu.Unlock()
	if !d.checkDestroy(r) {
		return
	}
	r.phase, r.cutShort, d.anyUnfit, d.destroyed = destroying, d.closeEndsAll() && !idle(r), true, true
	d.destroyedIn, d.destroyedAt = d.step, d.run.Now()
	if d.run.Now()-r.idleAt >= time.Second {
		d.droppedIn = d.step
	}
	outcome := d.runTrap(context.Background(), hookDestroy, r)
	d.forget(r)
	abort(outcome)
	d.note(hooks, "destroys %v", r)
}

func (d *driver) forget(r *Resource) {
	d.countResource(r, -1)
	r.phase, d.resources = gone, remove(d.resources, r)
	d.measureResources(r.Key)
}

func (d *driver) valid(r *Resource) bool {
	d.lock()
	defer d.mu.Unlock()
	r.checks++
	outcome := d.runTrap(context.Background(), hookValid, r)
	r.checks--
	r.mayBeDropped = r.mayBeDropped || outcome == panics || outcome == exits
	abort(outcome)
	if outcome == succeeds && !r.spoiled {
		return true
	}
	d.note(hooks, "finds %v invalid", r)
	d.setbacks++
	if r.condemned == 0 {
		r.condemned, d.anyUnfit = d.step, true
	}
	return false
}

// spoil does nothing while a hook runs, as Valid may have answered already. Nor
// does it touch a new resource, which a pool may take on trust.
func (d *driver) spoil(which int) {
	used := slices.DeleteFunc(slices.Clone(d.resources), func(r *Resource) bool { return !r.used || r.phase != live })
	if r := pick(used, which); r != nil && d.hooksIdle() && d.Validates {
		d.run.Fired(opSpoil, "%v goes bad", r)
		r.spoiled, d.disturbed, d.anyUnfit = true, true, true
	}
}

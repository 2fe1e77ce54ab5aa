package pooltest

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A driver plays one scenario, and holds all that is known of the pool. Unless
// a method says otherwise, it is called with mu held.
type driver struct {
	*Target
	run    contract.Run
	config Config
	ops    Ops

	mu   sync.Mutex
	step int
	// size is what the pool was last told. limit is the most that it may be acting
	// on, which comes down only when no hook is running.
	size, limit int
	// per is how many leases a resource is known to take.
	per      int
	keys     []string
	accounts []*account

	resources []*Resource // the ones being made, live, or being destroyed
	made      int
	calls     []*call // those that have not returned
	callers   caller  // the number of the latest caller
	leases    []*lease
	ended     *lease // the latest that was released or has lapsed
	closer    *call
	// What leases offer.
	discards, renewable bool
	// lapses counts the leases that outlived LeaseTTL. Until lapsingUntil the pool
	// may not have noticed the last.
	lapses       int
	lapsingUntil time.Duration
	// No lease lapses before nextLapse.
	nextLapse time.Duration
	// arrival is the call of this step, if nothing else moves.
	arrival arrival
	// The last steps in which a Retire and a Resize returned.
	retiredIn, resizedIn int
	shrunk               bool // Size has been lowered
	walks                int  // over the leases, for telling their resources apart

	evidence
	traps
	connections
	// setbacks counts the hooks that failed or said no. A call that saw one may fail.
	setbacks, setbacksAtGrant int
	// createFailed is when a Create last did, or never, and unblocked when a hook last ended its wait.
	createFailed, unblocked time.Duration
	// The last steps in which a resource was destroyed, and one that had been idle for a while.
	destroyedIn, droppedIn int
	// severedIn is the last step in which a connection was reset or hung up.
	severedIn   int
	destroyedAt time.Duration
	// lastActivity is when something last happened that may restart an idle timer.
	lastActivity time.Duration
	// sleptFrom is when the driver went to sleep, or never while it is awake.
	sleptFrom time.Duration
	// What the scenario did, for telling why capacity went missing.
	failedWeight, releasedWeight int
	disturbed                    bool
}

type phase int

const (
	making phase = iota
	live
	destroying
	gone
)

// state is what the checker knows of a resource.
type state struct {
	phase   phase
	holders int
	checks  int // calls of Valid under way
	// leasedAt is when it was last handed out or begun, and idleAt when it last
	// became idle.
	leasedAt, idleAt        time.Duration
	used, returned, spoiled bool
	// seenIn is the last walk over the leases that came upon it.
	seenIn int
	// condemned is the step in which it was discarded or found invalid, or 0.
	condemned int
	// retired is the step in which a Retire that covers it returned, or 0.
	retired int
	// mayBeDropped says that the pool may fairly keep it or drop it.
	mayBeDropped bool
	// begun and born are when its Create began and ended. lateLeases counts those past its lifetime.
	begun, born time.Duration
	lateLeases  int
	// cutShort says that Close was free to destroy it while it was leased, and did.
	cutShort bool
	// dialled says that it is a connection, and wire is that once it is made.
	dialled bool
	wire    *wire
}

// sound reports whether the pool has no excuse not to use it.
func (s *state) sound() bool {
	return s.phase == live && !s.spoiled && s.condemned == 0 && !s.mayBeDropped
}

func idle(r *Resource) bool { return r.holders == 0 }

func (t *Target) play(run contract.Run) {
	config := t.configOf(run.Config())
	d := &driver{Target: t, run: run, config: config, size: config.Size, limit: config.Size, per: 1, step: 1, sleptFrom: never, createFailed: never}
	if t.mustShare() {
		d.per = config.PerResource
	}
	ops, err := d.build()
	defer d.stopServer()
	if t.ChecksConfig && !d.check(checksConfig, err == nil, "it refused a configuration that makes sense: %v", err) {
		return
	}
	if err == nil && ops.Acquire == nil && t.New != nil {
		err = errors.New("its Ops have no Acquire")
	}
	if err != nil {
		run.Refuse(err)
		return
	}
	d.ops = ops
	run.OnJam(d.unjam)
	run.Settle()
	bare := true
	for step := range run.Steps() {
		bare = false
		switch step.Op {
		case opSleep:
			d.sleep(length.In(step.Args))
		case opReleaseAll:
			d.releaseAll()
		case opStats:
			d.audit(d.request(step.Args).Key)
		default:
			d.do(step)
		}
		d.judge()
		if step.Op == opSleep {
			d.demandMinimum()
		}
	}
	if t.Connect != nil && bare && !d.checkConnects() {
		return
	}
	if t.ChecksConfig && bare { // every search begins with such scenarios
		d.checkRefusesNonsense()
	}
	if !d.is(func() bool { return d.runaway }) {
		d.recover()
	}
	d.declare()
}

func (d *driver) build() (Ops, error) {
	if d.Connect != nil {
		return d.connect()
	}
	return d.New(d.config, Hooks{Create: d.create, Destroy: d.destroy, Valid: d.valid})
}

// do plays a step, or several together, and settles. It takes the lock.
func (d *driver) do(step *contract.Step) {
	d.lock()
	d.step++
	before := len(d.calls)
	work := make([]func(), 0, 4)
	parts := step.Parts()
	for i := range parts {
		if f := d.start(&parts[i]); f != nil {
			work = append(work, f)
		}
	}
	if (step.Op == opAcquire || step.Op == opPrewarm) && len(d.calls) > before && !d.lapsing() {
		d.arrive(d.calls[before])
	}
	d.mu.Unlock()
	for _, f := range work {
		d.run.Go(f)
	}
	d.run.Settle()
}

// perform runs one call outside the scenario's steps, and settles. It takes the lock.
func (d *driver) perform(start func() func()) {
	d.lock()
	d.step++
	f := start()
	d.mu.Unlock()
	if f != nil {
		d.run.Go(f)
		d.run.Settle()
	}
}

// sleep is called without the lock.
func (d *driver) sleep(length time.Duration) {
	d.lock()
	d.sleptFrom = d.run.Now()
	d.mu.Unlock()
	d.run.Sleep(length)
	d.lock()
	d.sleptFrom = never
	d.mu.Unlock()
}

// poll sleeps while a condition lasts, for about a second at most. It takes the lock.
func (d *driver) poll(while func() bool) {
	for pause := time.Millisecond; pause < time.Second && d.is(while); pause *= 2 {
		d.sleep(pause)
	}
}

// lock takes the lock, and ends the leases that have outlived LeaseTTL.
func (d *driver) lock() {
	d.mu.Lock()
	if d.LeaseTTL > 0 {
		d.lapse()
	}
	if d.untagged != nil {
		d.excuseUnanswered()
	}
}

// note and check pass on a copy of their arguments, which therefore cost no
// allocation unless they are shown.

func (d *driver) note(by caller, format string, args ...any) {
	if d.run.Tracing() {
		d.run.Note(by.String(), format, slices.Clone(args)...)
	}
}

func (d *driver) check(inv *contract.Invariant, ok bool, format string, args ...any) bool {
	if ok {
		d.run.Pass(inv)
	} else {
		d.run.Fail(inv, format, slices.Clone(args)...)
	}
	return ok
}

// is evaluates a condition under the lock.
func (d *driver) is(condition func() bool) bool {
	d.lock()
	defer d.mu.Unlock()
	return condition()
}

// hooksIdle reports whether no hook is running, so that the pool has no reason to wait.
func (d *driver) hooksIdle() bool { return d.running == 0 }

// sharing reports whether capacity is counted in resources, and not in weight.
func (d *driver) sharing() bool { return d.made > 0 && !d.Weighted }

func (d *driver) waiters() []*call {
	return slices.DeleteFunc(slices.Clone(d.calls), func(c *call) bool { return c.kind != acquiring || c.over(d.run.Now()) })
}

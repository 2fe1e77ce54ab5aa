package pooltest

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A world is one scenario: the pool, and all that the checker knows of it. Unless
// a method says otherwise, it is called with mu held.
type world struct {
	*Target
	run    contract.Run
	config Config
	ops    Ops

	mu   sync.Mutex
	step int
	// size is what the pool was last told. limit is the most that it may be acting
	// on, which comes down only when all is calm.
	size, limit int
	keys        []string

	resources []*Resource // those being made, live, or being destroyed
	made      int
	calls     []*call // those that have not returned
	callers   int
	leases    []*lease
	released  *lease // the latest
	discards  bool   // leases offer Discard
	closer    *call

	traps
	// setbacks counts the hooks that failed or said no. A call that saw one may fail.
	setbacks int
	// stirred is when something last happened that may restart an idle timer.
	stirred time.Duration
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
	// leasedAt is when it was last handed out or begun, and idleAt when it last
	// became idle.
	leasedAt, idleAt time.Duration
	used, spoiled    bool
	// condemned is the step in which it was discarded or found invalid, or 0.
	condemned int
	// doubted says that the pool may fairly keep it or drop it.
	doubted bool
}

// sound reports whether the pool has no excuse not to use it.
func (s *state) sound() bool { return s.phase == live && !s.spoiled && s.condemned == 0 && !s.doubted }

func (t *Target) play(run contract.Run) {
	config := configOf(run.Config())
	w := &world{Target: t, run: run, config: config, size: config.Size, limit: config.Size, step: 1, sleptFrom: never}
	ops, err := t.New(config, Hooks{Create: w.create, Destroy: w.destroy, Valid: w.valid})
	if err == nil && ops.Acquire == nil {
		err = errors.New("its Ops have no Acquire")
	}
	if err != nil {
		run.Refuse(err)
		return
	}
	w.ops = ops
	run.OnJam(w.letGo)
	run.Settle()
	for step := range run.Steps() {
		switch step.Op {
		case opSleep:
			w.sleep(length.In(step.Args))
		case opReleaseAll:
			w.releaseAll()
		default:
			w.do(step)
		}
		w.judge()
	}
	w.recover()
	w.declare()
}

// do plays a step, or several together, and settles. It takes the lock.
func (w *world) do(step *contract.Step) {
	w.mu.Lock()
	w.step++
	calm, before := w.calm() && !step.IsTogether(), len(w.calls)
	var work []func()
	for _, part := range step.Parts() {
		if f := w.start(&part); f != nil {
			work = append(work, f)
		}
	}
	if calm && step.Op == opAcquire && len(w.calls) > before {
		w.expect(w.calls[before])
	}
	w.mu.Unlock()
	for _, f := range work {
		w.run.Go(f)
	}
	w.run.Settle()
}

// perform is do for what is no step. It takes the lock.
func (w *world) perform(start func() func()) {
	w.mu.Lock()
	w.step++
	f := start()
	w.mu.Unlock()
	if f != nil {
		w.run.Go(f)
		w.run.Settle()
	}
}

// sleep is called without the lock.
func (w *world) sleep(d time.Duration) {
	if w.run.Careful() {
		w.heal() // this pool may hold its mutex across a hook, and a timer may want it
	}
	w.mu.Lock()
	w.sleptFrom = w.run.Now()
	w.mu.Unlock()
	w.run.Sleep(d)
	w.mu.Lock()
	w.sleptFrom = never
	w.mu.Unlock()
}

// is evaluates a condition under the lock.
func (w *world) is(condition func() bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return condition()
}

// calm reports whether no hook is running, so that the pool has no reason to wait.
func (w *world) calm() bool { return w.running == 0 }

// sharing reports whether capacity is counted in resources, and not in weight.
func (w *world) sharing() bool { return w.made > 0 && !w.Weighted }

func (w *world) count(key string, is func(*Resource) bool) (n int) {
	for _, r := range w.resources {
		if r.Key == key && is(r) {
			n++
		}
	}
	return n
}

func (w *world) existing(key string) int { return w.count(key, func(*Resource) bool { return true }) }

func (w *world) weightOut(key string) (total int) {
	for _, l := range w.leases {
		if l.Key == key {
			total += l.Weight
		}
	}
	return total
}

// fits reports whether there is capacity for req.
func (w *world) fits(req Request) bool {
	if !w.sharing() {
		return w.weightOut(req.Key)+req.Weight <= w.size
	}
	return w.count(req.Key, func(r *Resource) bool { return r.holders > 0 }) < w.size ||
		w.existing(req.Key) <= w.size && w.count(req.Key, func(r *Resource) bool { return r.sound() && r.holders < w.config.PerResource }) > 0
}

func (w *world) waiters() []*call {
	return slices.DeleteFunc(slices.Clone(w.calls), func(c *call) bool { return c.kind != acquiring || c.over(w.run.Now()) })
}

func remove[T any](list []*T, item *T) []*T {
	return slices.DeleteFunc(list, func(other *T) bool { return other == item })
}

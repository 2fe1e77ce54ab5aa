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
}

func (w *world) arm(hook string, t trap) {
	if t.hook = hook; len(w.armed) < maxCalls && (hook != hookValid || w.Validates) {
		w.armed = append(w.armed, &t)
	}
}

func (w *world) resume(t *trap, outcome string) func() {
	if t == nil {
		return nil
	}
	w.held = remove(w.held, t)
	return func() { t.resume <- outcome }
}

// letGo lets every hook that is blocked go on as planned. It takes the lock.
func (w *world) letGo() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	held := w.held
	w.held = nil
	for _, t := range held {
		t.resume <- t.outcome
	}
	return len(held) > 0
}

// heal ends every fault. It takes the lock.
func (w *world) heal() {
	w.mu.Lock()
	w.armed = nil
	w.mu.Unlock()
	if w.letGo() {
		w.run.Settle()
	}
}

// spring plays out the trap that is set for this hook, if any, and returns how the
// hook ends. It lets go of the lock while it waits.
func (w *world) spring(ctx context.Context, hook string, r *Resource) string {
	w.run.Spend(hookCost)
	i := slices.IndexFunc(w.armed, func(t *trap) bool { return t.hook == hook })
	if i < 0 {
		return succeeds
	}
	t := w.armed[i]
	w.armed = slices.Delete(w.armed, i, i+1)
	outcome, blocks := t.outcome, t.holds || t.delay > 0
	if blocks {
		w.run.Fired(t.op, "%s blocks on %v", hook, r)
		outcome = w.block(ctx, t)
	}
	if outcome == panics && !w.SurvivesHookPanic || outcome == exits && !w.SurvivesHookGoexit {
		outcome = fails
	}
	if outcome == fails && hook == hookDestroy {
		outcome = succeeds
	}
	if outcome != succeeds {
		if blocks {
			w.run.Note("hook", "%s %s on %v", hook, outcome, r)
		} else {
			w.run.Fired(t.op, "%s %s on %v", hook, outcome, r)
		}
		w.setbacks++
		w.panicked = w.panicked || outcome == panics
		w.disturbed = w.disturbed || hook != hookCreate
	}
	return outcome
}

func (w *world) block(ctx context.Context, t *trap) string {
	var timer <-chan time.Time
	var done <-chan struct{}
	if !t.holds {
		timer = time.After(t.delay)
	}
	if t.heeds {
		done = ctx.Done()
	}
	t.resume = make(chan string, 1)
	w.held, w.running = append(w.held, t), w.running+1
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		w.held, w.running, w.stirred = remove(w.held, t), w.running-1, w.run.Now()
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

func (w *world) create(ctx context.Context, key string) (*Resource, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.Keyed {
		key = ""
	}
	w.made++
	r := &Resource{ID: w.made, Key: key, state: state{leasedAt: w.run.Now()}}
	w.resources = append(w.resources, r)
	w.measureResources(key)
	w.checkCreate(r)
	if outcome := w.spring(ctx, hookCreate, r); outcome != succeeds {
		w.forget(r)
		abort(outcome)
		return nil, errCreate
	}
	w.run.Note("hook", "makes %v", r)
	r.phase, r.idleAt = live, w.run.Now()
	return r, nil
}

func (w *world) destroy(r *Resource) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.checkDestroy(r) {
		return
	}
	r.phase = destroying
	outcome := w.spring(context.Background(), hookDestroy, r)
	w.forget(r)
	abort(outcome)
	w.run.Note("hook", "destroys %v", r)
}

func (w *world) forget(r *Resource) {
	r.phase, w.resources = gone, remove(w.resources, r)
	w.measureResources(r.Key)
}

func (w *world) valid(r *Resource) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	outcome := w.spring(context.Background(), hookValid, r)
	r.doubted = r.doubted || outcome == panics || outcome == exits
	abort(outcome)
	if outcome == succeeds && !r.spoiled {
		return true
	}
	w.run.Note("hook", "finds %v invalid", r)
	if w.setbacks++; r.condemned == 0 {
		r.condemned = w.step
	}
	return false
}

// spoil does nothing while a hook runs, as Valid may have answered already. Nor
// does it touch a new resource, which a pool may take on trust.
func (w *world) spoil(which int) {
	used := slices.DeleteFunc(slices.Clone(w.resources), func(r *Resource) bool { return !r.used || r.phase != live })
	if r := pick(used, which); r != nil && w.calm() && w.Validates {
		w.run.Fired(opSpoil, "%v goes bad", r)
		r.spoiled, w.disturbed = true, true
	}
}

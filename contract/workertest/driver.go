package workertest

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A scenario goes on with a fresh pool once the old one has this many tasks
// waiting, or has been given this many after it was stopped. That bounds memory,
// and gives a repeated race a new chance where a full or closed pool has none.
const maxBacklog, maxLate = 8, 4

// patience is how long a call may take to return once no task is in its way.
const patience = 2 * time.Minute

// A driver drives one pool, and holds all that is known of it.
type driver struct {
	*Target
	run  contract.Run
	ops  Ops
	stop context.CancelFunc

	mu sync.Mutex
	// tasks holds the tasks that are not over, in the order submitted.
	tasks                                 []*task
	submitted, started, busy, lateSubmits int
	// While a Resize is under way the pool must be able to run floor tasks, and may run
	// ceiling. Otherwise both equal size. peak is the largest size that it has ever had.
	size, floor, ceiling, peak int
	knownCapacity              int // the size that it was built with, or the most that it has run at once
	resized, resizing          bool
	closing, closed, cancelled bool
	closeWanted                bool // under NoLateSubmit, a step has asked for Close, which may not have been called yet
	panicked                   bool // a task has panicked
	stranded                   bool // a stranded task has been reported, so none is waited for again
	// unstarted counts the tasks that are waiting, and mayHaveFinished says that some may
	// be over. They save most steps a scan of a large pool's tasks.
	unstarted       int
	mayHaveFinished bool
	evidence
}

func (t *Target) play(run contract.Run) {
	d, err := t.open(run)
	if err != nil {
		run.Refuse(err)
		return
	}
	d.declare()
	for step := range run.Steps() {
		d.do(step.Parts()...)
		if !d.needsFreshPool() {
			continue
		}
		if !d.recover() {
			return
		}
		run.Note("", "a fresh pool takes over")
		if d, err = t.open(run); err != nil {
			return
		}
	}
	if d.recover() && d.stopping() {
		run.Closed()
	}
}

func (t *Target) open(run contract.Run) (*driver, error) {
	n := size.In(run.Config())
	ctx, stop := context.WithCancel(context.Background())
	d := &driver{Target: t, run: run, stop: stop, size: n, floor: n, ceiling: n, peak: n, knownCapacity: n}
	var err error
	if d.ops, err = t.New(ctx, Config{Size: n}); err != nil {
		return nil, err
	}
	if d.ops.Submit == nil {
		return nil, errors.New("its Ops have no Submit")
	}
	run.OnJam(d.releaseRunning)
	run.Settle() // its workers get ready
	return d, nil
}

func (d *driver) stopping() bool { return d.closing || d.cancelled }

func (d *driver) ended() int { return d.started - d.busy }

func (d *driver) needsFreshPool() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.tasks) >= d.peak+maxBacklog || d.lateSubmits >= maxLate
}

func (d *driver) tasksThat(are func(*task) bool) []*task {
	d.chargeForScan()
	var tasks []*task
	for _, t := range d.tasks {
		if are(t) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// chargeForScan adds a scan of the tasks to the estimate of work. A short scan is part of StepCost.
func (d *driver) chargeForScan() {
	const short, each = 100, 3 * time.Nanosecond
	if n := len(d.tasks); n > short {
		d.run.Spend(time.Duration(n) * each)
	}
}

func (d *driver) firstWaiting() *task {
	if d.unstarted == 0 {
		return nil
	}
	return d.first((*task).waiting)
}

func (d *driver) first(is func(*task) bool) *task {
	d.chargeForScan()
	if i := slices.IndexFunc(d.tasks, is); i >= 0 {
		return d.tasks[i]
	}
	return nil
}

func (d *driver) resize(n int) func() {
	if d.resizing || d.stopping() {
		return nil
	}
	d.resized, d.resizing = true, true
	d.size, d.floor, d.ceiling, d.peak = n, min(d.floor, n), max(d.ceiling, n), max(d.peak, n)
	for _, t := range d.tasks {
		t.limit, t.floor = max(t.limit, n), min(t.floor, n)
	}
	d.run.Note("", "resize to %d", n)
	return func() {
		d.run.Name("resize")
		d.ops.Resize(n)
		d.mu.Lock()
		defer d.mu.Unlock()
		d.resizing = false
	}
}

func (d *driver) cancel() func() {
	d.noteStop()
	d.cancelled = true
	d.run.Note("", "the pool's context is cancelled")
	return d.stop
}

// forgetFinished drops the tasks that are over, now that everything has settled.
func (d *driver) forgetFinished() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.resizing {
		d.floor, d.ceiling = d.size, d.size
	}
	if !d.mayHaveFinished {
		return
	}
	d.mayHaveFinished = false
	d.chargeForScan()
	d.tasks = slices.DeleteFunc(d.tasks, func(t *task) bool {
		if t.over() && t.accepted() {
			d.run.Pass(runsOnce)
		}
		if t.over() && t.late {
			d.run.Pass(lateSubmit)
		}
		return t.over()
	})
}

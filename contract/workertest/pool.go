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

// A pool is one instance of the code under test, and what is known of it.
type pool struct {
	*Target
	run  contract.Run
	ops  Ops
	stop context.CancelFunc

	mu sync.Mutex
	// tasks holds those that are not over, in the order submitted.
	tasks                                 []*task
	submitted, started, busy, lateSubmits int
	// While a Resize is under way the pool owes floor and may use ceiling.
	// Otherwise both are size. peak is the largest that it has ever been.
	size, floor, ceiling, peak int
	resized, resizing          bool
	closing, closed, cancelled bool
	stranded                   bool // it has been reported, and is not waited for again
}

func (t *Target) play(run contract.Run) {
	p, err := t.open(run)
	if err != nil {
		run.Refuse(err)
		return
	}
	p.declare()
	for step := range run.Steps() {
		if p.do(step.Parts()...); !p.spent() {
			continue
		}
		if !p.retire() {
			return
		}
		run.Note("", "a fresh pool takes over")
		if p, err = t.open(run); err != nil {
			return
		}
	}
	if p.retire() && p.stopping() {
		run.Closed()
	}
}

func (t *Target) open(run contract.Run) (*pool, error) {
	n := size.In(run.Config())
	ctx, stop := context.WithCancel(context.Background())
	p := &pool{Target: t, run: run, stop: stop, size: n, floor: n, ceiling: n, peak: n}
	var err error
	if p.ops, err = t.New(ctx, Config{Size: n}); err != nil {
		return nil, err
	}
	if p.ops.Submit == nil {
		return nil, errors.New("its Ops have no Submit")
	}
	run.OnJam(func() bool {
		released := p.releaseRunning()
		if released {
			run.Spend(time.Microsecond) // this is progress
		}
		return released
	})
	run.Settle() // its workers get ready
	return p, nil
}

func (p *pool) stopping() bool { return p.closing || p.cancelled }

func (p *pool) spent() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.tasks) >= p.peak+maxBacklog || p.lateSubmits >= maxLate
}

func (p *pool) those(are func(*task) bool) []*task {
	var tasks []*task
	for _, t := range p.tasks {
		if are(t) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func (p *pool) first(is func(*task) bool) *task {
	if i := slices.IndexFunc(p.tasks, is); i >= 0 {
		return p.tasks[i]
	}
	return nil
}

func (p *pool) resize(n int) func() {
	if p.resizing || p.stopping() {
		return nil
	}
	p.resized, p.resizing = true, true
	p.size, p.floor, p.ceiling, p.peak = n, min(p.floor, n), max(p.ceiling, n), max(p.peak, n)
	for _, t := range p.tasks {
		t.limit = max(t.limit, n)
	}
	p.run.Note("", "resize to %d", n)
	return func() {
		p.ops.Resize(n)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.resizing = false
	}
}

func (p *pool) close() func() {
	if p.closing {
		return nil
	}
	p.closing = true
	for _, t := range p.tasks {
		t.early = t.accepted()
	}
	p.run.Note("close", "called")
	return func() {
		p.ops.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.closed = true
		p.run.Note("close", "returned")
		p.checkCloseWaited()
	}
}

func (p *pool) cancel() func() {
	p.cancelled = true
	p.run.Note("", "the pool's context is cancelled")
	return p.stop
}

// takeStock forgets what is over, now that everything has settled.
func (p *pool) takeStock() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.resizing {
		p.floor, p.ceiling = p.size, p.size
	}
	p.tasks = slices.DeleteFunc(p.tasks, func(t *task) bool {
		if t.over() && t.accepted() {
			p.run.Pass(runsOnce)
		}
		if t.over() && t.late {
			p.run.Pass(lateSubmit)
		}
		return t.over()
	})
}

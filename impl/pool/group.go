package pool

import (
	"context"
	"slices"
	"time"
)

// A group is all that one key has. Its methods need the pool's lock.
//
// Every event changes a fact and calls settle, which alone decides what follows.
// A caller stays in the queue until it has its lease, and no capacity is set
// aside in its name, so a caller that leaves or fails has nothing to hand on.
type group[K comparable, R any] struct {
	Limits
	pool  *Pool[K, R]
	key   K
	epoch uint64

	resources  []*resource[K, R] // the oldest first
	creations  []*creation[K, R]
	destroying int
	waiters    []*waiter[K, R] // the oldest first
	tickets    uint64
	reaper     *time.Timer
}

type resource[K comparable, R any] struct {
	value     R
	leases    []*Lease[K, R]
	lastUsed  time.Time
	condemned bool               // it gets no new lease
	endCheck  context.CancelFunc // set while Valid runs
	// goodFor is the last ticket that Create or Valid has just vouched for. A
	// caller who came during a check gets a check of its own.
	goodFor uint64
}

func (r *resource[K, R]) idle() bool { return len(r.leases) == 0 && r.endCheck == nil }

func (g *group[K, R]) size() int { return len(g.resources) + len(g.creations) + g.destroying }
func (g *group[K, R]) room() int { return g.Size - g.size() }

func (g *group[K, R]) settle() {
	g.trim()
	g.serve()
	g.refuse(g.provide())
	g.reap()
	if g.size() == 0 && len(g.waiters) == 0 {
		g.pool.forget(g)
	}
}

// trim destroys the idle resources that are condemned or over the Size.
func (g *group[K, R]) trim() {
	for _, r := range slices.Backward(g.resources) {
		if r.idle() && r.condemned {
			g.destroy(r)
		}
	}
	for _, r := range slices.Backward(g.resources) {
		if r.idle() && len(g.resources) > g.Size {
			g.destroy(r)
		}
	}
}

// vacancies returns how many more leases the ith resource may have. Those past
// a lowered Size get none, or shared ones might never drain.
func (g *group[K, R]) vacancies(i int) int {
	r := g.resources[i]
	if r.condemned || i >= g.Size || len(r.leases) == 0 && len(g.resources) > g.Size {
		return 0
	}
	return max(0, g.PerResource-len(r.leases))
}

// serve leases what is ready to the oldest waiters. It fills the oldest
// resources first, so that the others can go idle and be reaped.
func (g *group[K, R]) serve() {
	for i, r := range g.resources {
		for len(g.waiters) > 0 && g.vacancies(i) > 0 {
			w := g.waiters[0]
			if g.pool.config.Valid != nil && w.ticket > r.goodFor {
				break
			}
			g.waiters[0], g.waiters = nil, g.waiters[1:]
			if !isClosed(w.left) {
				w.answer(g.lease(r, w), nil)
			}
		}
		r.goodFor = 0
	}
}

// provide starts the checks, and then the creations, that the waiters need. It
// returns how many of them need not wait for a lease to end.
func (g *group[K, R]) provide() int {
	covered := 0
	cover := func(n int) { covered += min(n, len(g.waiters)-covered) }
	for i, r := range g.resources {
		if r.endCheck != nil {
			cover(g.vacancies(i))
		}
	}
	for i, r := range g.resources {
		if n := g.vacancies(i); n > 0 && r.endCheck == nil && covered < len(g.waiters) {
			g.check(r, g.waiters[covered])
			cover(n)
		}
	}
	free := g.Size - len(g.resources)
	for _, c := range g.creations {
		if !c.retired && free > 0 {
			cover(g.PerResource)
			free--
		}
	}
	// Room that is not there yet is held by what is on its way out.
	for ; free > 0 && covered < len(g.waiters); free-- {
		if g.room() > 0 {
			g.create(g.waiters[covered])
		}
		cover(g.PerResource)
	}
	return covered
}

// refuse turns away the newest waiters, if more than Queue are not covered.
func (g *group[K, R]) refuse(covered int) {
	if queue := max(g.Queue, 0); g.Queue != 0 && len(g.waiters)-covered > queue {
		g.dismiss(covered+queue, ErrFull)
	}
}

func (g *group[K, R]) dismiss(from int, err error) {
	for _, w := range g.waiters[from:] {
		w.answer(nil, err)
	}
	g.waiters = slices.Delete(g.waiters, from, len(g.waiters))
}

// reap destroys what has been idle for too long, and sets the timer for the next.
func (g *group[K, R]) reap() {
	if g.reaper != nil {
		g.reaper.Stop()
	}
	for r := g.nextToReap(); r != nil; r = g.nextToReap() {
		if left := g.IdleTimeout - time.Since(r.lastUsed); left > 0 {
			g.reaper = time.AfterFunc(left, func() { g.update(func() {}) })
			return
		}
		g.destroy(r)
	}
}

func (g *group[K, R]) nextToReap() *resource[K, R] {
	if g.IdleTimeout == 0 {
		return nil
	}
	var oldest *resource[K, R]
	usable := 0
	for _, r := range g.resources {
		if !r.condemned {
			usable++
		}
		if r.idle() && (oldest == nil || r.lastUsed.Before(oldest.lastUsed)) {
			oldest = r
		}
	}
	if usable <= g.Retain {
		return nil
	}
	return oldest
}

func (g *group[K, R]) retire(why error) {
	g.epoch = 0
	g.dismiss(0, why)
	for _, r := range g.resources {
		r.condemned = true
		if r.endCheck != nil {
			r.endCheck()
		}
	}
	for _, c := range g.creations {
		c.retired = true
		c.cancel()
		if c.cause.prewarming {
			c.cause.answer(nil, why)
		}
	}
	g.settle()
}

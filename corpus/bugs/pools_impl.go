package bugs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/contract/pooltest"
)

var errPoolClosed, errPoolFull = errors.New("closed"), errors.New("full")

const poolQueue = 1

// A pool is a correct one, but for its flaw. A caller holds a slot, with or
// without a resource in it, and a slot that comes free goes to the oldest waiter.
type pool struct {
	pooltest.Config
	pooltest.Hooks
	flaw   poolFlaw
	leases atomic.Int64

	mu      sync.Mutex
	slots   int // taken by callers, idle resources and those being destroyed
	owed    int // slots of failed creations, which the next lease to end frees
	members []*member
	waiters []chan *member
	closed  bool
	stop    chan struct{}
	drained *sync.Cond
}

type member struct {
	*pooltest.Resource
	leased, handedOver bool
	lastUse            time.Time
}

func newPool(c pooltest.Config, h pooltest.Hooks, flaw poolFlaw) pooltest.Ops {
	p := &pool{Config: c, Hooks: h, flaw: flaw, stop: make(chan struct{})}
	p.drained = sync.NewCond(&p.mu)
	if c.IdleTimeout > 0 {
		go p.reap()
	}
	ops := pooltest.Ops{Acquire: p.acquire, Close: p.close}
	switch flaw {
	case growsQuietly, outlivesShrinking:
		ops.Resize = p.resize
	case warmsOnlyWhenEmpty:
		ops.Prewarm = p.prewarm
	case retiresOnlyIdle:
		ops.Retire = func(string) { p.evict(func(_ int, m *member) bool { return !m.leased }) }
	case countsOnlyReleases:
		ops.Stats = p.stats
	}
	return ops
}

func (p *pool) acquire(ctx context.Context, _ pooltest.Request) (pooltest.Lease, error) {
	m, err := p.slot(ctx)
	if err != nil {
		return pooltest.Lease{}, err
	}
	for again := m != nil && p.flaw == asksUntilValid; again; {
		again = !p.Valid(m.Resource)
	}
	if m != nil && (p.flaw != skipsValidation || !m.handedOver) && !p.Valid(m.Resource) {
		p.destroy(m)
		m = nil
	}
	if m == nil {
		if m, err = p.create(ctx); err != nil {
			return pooltest.Lease{}, err
		}
	}
	p.leases.Add(1)
	l := pooltest.Lease{Resource: m.Resource, Release: func() { p.leases.Add(-1); p.release(m) }, Discard: func() { p.discard(m) }}
	if p.flaw == freesReservationLate {
		l.Release, l.Discard = func() { p.leases.Add(-1); p.release(m); p.repay() }, nil
	}
	if p.flaw == renewsAnything {
		l.Renew = func() bool { return true }
	}
	return l, nil
}

// slot returns an idle member, or nil for room to make one.
func (p *pool) slot(ctx context.Context) (*member, error) {
	for ctx.Err() == nil {
		p.mu.Lock()
		idle := slices.IndexFunc(p.members, func(m *member) bool { return !m.leased })
		room := p.slots < p.Size || p.flaw == forgetsCreations && len(p.members) < p.Size
		switch {
		case p.closed:
			p.mu.Unlock()
			return nil, errPoolClosed
		case !room && (p.flaw == refusesEarly || p.flaw == queuesOneTooMany && len(p.waiters) > poolQueue):
			p.mu.Unlock()
			return nil, errPoolFull
		case idle >= 0 && (!room || p.flaw != neverReuses && p.flaw != makesForEach):
			m := p.members[idle]
			m.leased, m.handedOver, m.lastUse = true, false, time.Now()
			p.mu.Unlock()
			return m, nil
		case room:
			p.slots++
			p.mu.Unlock()
			return nil, nil
		case p.flaw != pollsWithoutPause:
			return p.wait(ctx)
		}
		p.mu.Unlock()
	}
	return nil, ctx.Err()
}

// wait is called with the lock held, and releases it.
func (p *pool) wait(ctx context.Context) (*member, error) {
	turn, done := make(chan *member, 1), ctx.Done()
	switch p.flaw {
	case blocksOnLeaver:
		turn = make(chan *member)
	case waitsOnRegardless:
		done = nil
	}
	p.waiters = append(p.waiters, turn)
	p.mu.Unlock()
	select {
	case m := <-turn:
		return m, nil
	case <-done:
	}
	p.mu.Lock()
	i := slices.Index(p.waiters, turn)
	if i >= 0 && p.flaw != grantsToLeaver {
		p.waiters = slices.Delete(p.waiters, i, i+1)
	}
	p.mu.Unlock()
	if i < 0 {
		p.release(<-turn)
	}
	return nil, ctx.Err()
}

func (p *pool) create(ctx context.Context) (*member, error) {
	r, err := p.Create(ctx, "")
	if err != nil {
		if p.flaw != keepsReservation && (p.flaw != freesReservationLate || !p.owe()) {
			p.release(nil)
		}
		return nil, err
	}
	if p.flaw == leavesReaper {
		go func() { <-make(chan struct{}) }()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	m := &member{Resource: r, leased: true, lastUse: time.Now()}
	p.members = append(p.members, m)
	return m, nil
}

// owe leaves a slot for the next lease that ends to free, and reports whether one is out.
func (p *pool) owe() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.leases.Load() == 0 {
		return false
	}
	p.owed++
	return true
}

func (p *pool) repay() {
	p.mu.Lock()
	owed := p.owed
	p.owed = 0
	p.mu.Unlock()
	for range owed {
		p.release(nil)
	}
}

// release gives up a slot, with its member or empty.
func (p *pool) release(m *member) {
	p.mu.Lock()
	if m != nil && p.closed && p.flaw != leavesIdle {
		p.mu.Unlock()
		p.destroy(m)
		m = nil
		p.mu.Lock()
	}
	defer p.mu.Unlock()
	defer p.drained.Broadcast()
	served := min(len(p.waiters), 1)
	if m != nil {
		m.lastUse = time.Now()
		switch p.flaw {
		case grantsOneTooMany:
			served = min(len(p.waiters), 2)
		case forgetsWaiters:
			served = 0
		}
		m.leased, m.handedOver = served > 0, true
	}
	if served == 0 && (m == nil || p.closed) {
		p.slots--
	}
	for _, turn := range p.waiters[:served] {
		turn <- m
	}
	p.waiters = p.waiters[served:]
}

func (p *pool) destroy(m *member) {
	p.mu.Lock()
	p.members = slices.DeleteFunc(p.members, func(other *member) bool { return other == m })
	p.mu.Unlock()
	p.Destroy(m.Resource)
}

func (p *pool) discard(m *member) {
	finish := func() {
		p.destroy(m)
		p.release(nil)
	}
	p.mu.Lock()
	closing, alone := p.closed, len(p.waiters) == 0
	p.mu.Unlock()
	switch {
	case p.flaw == destroysInBackground:
		go finish()
	case p.flaw == closeWaitsForIdle && closing:
		p.destroy(m)
	case p.flaw == discardWaits && alone:
		finish()
		<-make(chan struct{})
	default:
		finish()
	}
}

// evict destroys the members that are picked.
func (p *pool) evict(pick func(i int, m *member) bool) {
	p.mu.Lock()
	var picked []*member
	for i, m := range p.members {
		if pick(i, m) {
			m.leased, picked = true, append(picked, m)
		}
	}
	p.mu.Unlock()
	for _, m := range picked {
		p.destroy(m)
		p.release(nil)
	}
}

func (p *pool) reap() {
	timeout := p.IdleTimeout
	if p.flaw == dropsEarly {
		timeout /= 2
	}
	for {
		select {
		case <-p.stop:
			return
		case <-time.After(p.IdleTimeout / 2):
		}
		p.evict(func(i int, m *member) bool {
			return (!m.leased || p.flaw == reapsLeased) && time.Since(m.lastUse) >= timeout && (i == 0 || p.flaw != neverReaps)
		})
	}
}

func (p *pool) close() {
	close(p.stop)
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.evict(func(_ int, m *member) bool { return !m.leased })
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.slots > 0 && p.flaw != closesAtOnce {
		p.drained.Wait()
	}
}

package pool

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"
)

// A Lease is one caller's right to use a resource. It ends once: by Release, by
// Discard or by expiry. After that its methods do nothing and return false, so
// a repeated release cannot free what another caller holds.
type Lease[K comparable, R any] struct {
	id       string // empty until it is asked for
	ended    bool
	ticket   uint64
	group    *group[K, R]
	resource *resource[K, R]

	ttl     time.Duration
	renewed time.Time
	expiry  *time.Timer // nil with no ttl
}

// ID is random, so that one from another process finds nothing here.
func (l *Lease[K, R]) ID() string {
	p := l.group.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if l.id == "" {
		l.id = rand.Text()
		if !l.ended {
			p.leases[l.id] = l
		}
	}
	return l.id
}

// Key returns the key that the lease was acquired for.
func (l *Lease[K, R]) Key() K { return l.group.key }

// Resource returns what is leased.
func (l *Lease[K, R]) Resource() R { return l.resource.value }

// Release ends the lease, and reports whether this call did so.
func (l *Lease[K, R]) Release() bool { return l.ifLive(func() { l.end(l.group.UseOnce) }) }

// Discard is like Release for a resource that has gone bad. It gets no new
// lease, and is destroyed when its other leases have ended.
func (l *Lease[K, R]) Discard() bool { return l.ifLive(func() { l.end(true) }) }

// Renew gives the lease its whole LeaseTTL again, unless it has ended.
func (l *Lease[K, R]) Renew() bool {
	return l.ifLive(func() {
		if l.expiry != nil {
			l.renewed = time.Now()
			l.expiry.Reset(l.ttl)
		}
	})
}

func (l *Lease[K, R]) expire() {
	l.ifLive(func() {
		if time.Since(l.renewed) >= l.ttl { // or else Renew got the lock first
			l.end(true)
		}
	})
}

func (l *Lease[K, R]) ifLive(f func()) bool {
	l.group.pool.mu.Lock()
	defer l.group.pool.mu.Unlock()
	if l.ended {
		return false
	}
	f()
	return true
}

func (g *group[K, R]) lease(r *resource[K, R], w *waiter[K, R]) *Lease[K, R] {
	l := &Lease[K, R]{ticket: w.ticket, group: g, resource: r, ttl: g.LeaseTTL}
	if l.ttl > 0 {
		l.renewed, l.expiry = time.Now(), time.AfterFunc(l.ttl, l.expire)
	}
	r.leases = append(r.leases, l)
	return l
}

func (l *Lease[K, R]) end(discard bool) {
	if l.expiry != nil {
		l.expiry.Stop()
	}
	l.ended = true
	delete(l.group.pool.leases, l.id)
	r := l.resource
	r.leases = without(r.leases, l)
	r.lastUsed = time.Now()
	r.condemned = r.condemned || discard
	l.group.settle()
}

// Lease returns the lease with this ID, unless it has ended.
func (p *Pool[K, R]) Lease(id string) (*Lease[K, R], bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l, ok := p.leases[id]
	return l, ok
}

// Leases returns the leases of key that have not ended, the oldest first.
func (p *Pool[K, R]) Leases(key K) []*Lease[K, R] {
	p.mu.Lock()
	defer p.mu.Unlock()
	var leases []*Lease[K, R]
	if g := p.groups[key]; g != nil {
		for _, r := range g.resources {
			leases = append(leases, r.leases...)
		}
	}
	slices.SortFunc(leases, func(a, b *Lease[K, R]) int { return cmp.Compare(a.ticket, b.ticket) })
	return leases
}

package pooltest

import (
	"slices"
	"time"
)

// lapseGrace is how late a pool may end a lease that has outlived its LeaseTTL.
const lapseGrace = time.Second

// lapse records the end of each lease that has outlived LeaseTTL. The pool may reuse
// what it held, or drop it. A pool that keeps such a lease strands its waiters, and a pool
// that ends it early takes what is still leased.
func (d *driver) lapse() {
	for d.run.Now() >= d.nextLapse {
		i := slices.IndexFunc(d.leases, func(l *lease) bool { return l.lapses <= d.run.Now() })
		if i < 0 {
			d.nextLapse = d.run.Now() + d.LeaseTTL
			for _, l := range d.leases {
				d.nextLapse = min(d.nextLapse, l.lapses)
			}
			return
		}
		l := d.leases[i]
		d.note(l.by, "has let its lease lapse")
		d.endLease(l)
		if l.Resource != nil {
			l.Resource.mayBeDropped = true
		}
		d.ended, d.disturbed = l, true
		d.lapses, d.lapsingUntil = d.lapses+1, max(d.lapsingUntil, l.lapses+lapseGrace)
	}
}

// lapsing reports whether the pool may still count a lease that has lapsed.
func (d *driver) lapsing() bool { return d.run.Now() < d.lapsingUntil }

func (d *driver) renew(l *lease) func() {
	if l == nil || l.Renew == nil || l.over && d.lapsing() {
		return nil
	}
	d.note(l.by, "renews")
	l.lapses = d.run.Now() + d.LeaseTTL
	var renewed bool
	wasOver := l.over
	return d.invocation(d.begin("Renew", l.by), func() error { renewed = l.Renew(); return nil }, func() {
		d.run.Pass(callsReturn)
		if wasOver {
			d.check(renews, !renewed, "it renewed the lease of %s, which had ended", l.by)
		} else {
			d.check(renews, renewed || l.over, "it would not renew the lease of %s, which was still out", l.by)
		}
	})
}

package kube

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/watch"
)

// A lag holds back the events of a resource.
type lag struct {
	timer *time.Timer
	// stale says that lists are behind too, at this version.
	stale   bool
	version uint64
}

// LagWatches holds back the events of all watches for d from now, and returns how
// many are open. Zero ends every lag. A new watch still gets the objects that
// it starts with, and lists are up to date.
func (c *Cluster) LagWatches(d time.Duration) int { return c.LagWatchesOf("", d) }

// LagWatchesOf is LagWatches for one resource, such as "pods".
func (c *Cluster) LagWatchesOf(plural string, d time.Duration) (n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setLag(plural, lag{}, d)
	for _, w := range c.openWatches() {
		if plural == "" || w.res.plural == plural {
			n++
		}
	}
	return n
}

// Rewind has a resource served, for d, as by an API server that has missed its last few
// writes. A list that takes any version, as an informer's first does, gets that past, and
// watches are held back. That server does not stream lists. Rewind reports whether there
// have been so many writes.
func (c *Cluster) Rewind(plural string, writes int, d time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, ev := range slices.Backward(c.history) {
		if ev.res.plural != plural {
			continue
		}
		writes--
		if writes == 0 {
			c.setLag(plural, lag{stale: true, version: ev.version - 1}, d)
			return true
		}
	}
	return false
}

func (c *Cluster) setLag(plural string, l lag, d time.Duration) {
	for name, old := range c.lags {
		if name == plural || plural == "" && d <= 0 {
			c.cancel(old.timer)
			delete(c.lags, name)
		}
	}
	if d > 0 {
		l.timer = c.after(d, func() {
			delete(c.lags, plural)
			c.deliverHeld()
		})
		c.lags[plural] = l
	}
	c.deliverHeld()
}

func (c *Cluster) lagging(res *resource) bool {
	return c.lags[""].timer != nil || c.lags[res.plural].timer != nil
}

// deliverHeld delivers the events that no lag holds back any more.
func (c *Cluster) deliverHeld() {
	for _, w := range c.openWatches() {
		if c.lagging(w.res) {
			continue
		}
		for _, ev := range w.held {
			w.deliver(ev)
		}
		w.held = nil
	}
}

// matchingAt returns what f selected at a version that is still in the history.
func (c *Cluster) matchingAt(f filter, version uint64) (found []revision) {
	then := map[key]revision{}
	for k, e := range c.objects {
		if k.res == f.res {
			then[k] = e.revision
		}
	}
	for _, ev := range slices.Backward(c.history) {
		switch {
		case ev.version <= version || ev.res != f.res:
		case ev.how == watch.Added:
			delete(then, ev.key)
		default:
			then[ev.key] = ev.before
		}
	}
	for _, r := range then {
		if f.matches(r.object) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b revision) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return found
}

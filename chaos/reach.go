package chaos

import (
	"slices"

	"github.com/shakedown/shakedown/internal/results/steady"
)

// A check counts only where it could have failed, and this file says where that is.
// Its methods of world need the lock.

// room returns how much work this many pods can take at once, besides the spare ones.
func (p *plan) room(pods int) int {
	return (min(p.pods.Spare, mostUnits) + min(pods, mostUnits)) * min(max(p.pods.PerPod, 1), mostUnits)
}

// crowd returns how much work at once is more than all the pods can take, or else
// more than one can. It is 0 if a scenario cannot have that much.
func (p *plan) crowd() int {
	for _, room := range []int{p.room(max(p.pods.Max, 1)), p.pods.PerPod} {
		switch {
		case room == 0 || room >= mostUnits:
		case p.pods.PerPod == 0: // a pod may take several
			return min(max(room+2, usualUnits), mostUnits)
		default:
			return min(room+2, mostUnits)
		}
	}
	return 0
}

// boundTested reports whether ns, which has n pods, has had the work for more than its
// bound. Where there is a cap, nothing short of the cap counts.
func (w *world) boundTested(ns *namespace, n int, bound steady.Bound) bool {
	if limit := w.pods.Max; limit > 0 {
		return n >= limit && ns.mostWork > w.room(limit)
	}
	return bound.Tested(n)
}

// underWay counts the units of work in ns.
func (w *world) underWay(ns *namespace) (n int) {
	for _, u := range w.units {
		if u.ns == ns {
			n++
		}
	}
	return n
}

// countFullPods is called as work begins in ns, which a full pod must not be given.
func (w *world) countFullPods(ns *namespace) {
	if w.pods.PerPod > 0 && w.countServed(ns, func(p *servedPod) bool { return p.load() == w.pods.PerPod }) > 0 {
		w.run.Pass(podConcurrency)
	}
}

func (w *world) peakPods(ns *namespace) int {
	return max(ns.mostPods, w.countServed(ns, func(*servedPod) bool { return true }))
}

// servedBefore reports whether a pod served ns before it had this version.
func (w *world) servedBefore(ns *namespace, version int) bool {
	return w.countServed(ns, func(p *servedPod) bool { return p.version < version }) > 0
}

func (w *world) countServed(ns *namespace, matches func(*servedPod) bool) (n int) {
	for _, p := range w.served {
		if p.ns == ns && matches(p) {
			n++
		}
	}
	return n
}

func (w *world) hasNeighbour(ns *namespace) bool {
	return slices.ContainsFunc(w.namespaces, func(other *namespace) bool { return other.live && other.name != ns.name })
}

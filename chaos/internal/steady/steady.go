// Package steady holds the invariants of a service that can be seen from outside,
// so that the simulated experiment and the one on a real cluster judge alike.
package steady

import (
	"fmt"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

const (
	// ReleaseTime is how long after a reply its pod may still count as busy.
	ReleaseTime = 2 * time.Second
	// StartupTime is how long a service may take to serve a new namespace or version.
	StartupTime = 10 * time.Second
)

// The invariants.
var (
	State = contract.Invariant{
		Name:      "service.steady-state",
		Guarantee: "With no fault, the service starts and its work succeeds.",
		Premise:   true,
	}
	Recovers = contract.Invariant{
		Name:      "service.recovers",
		Guarantee: "Within a bounded time of the last fault, work succeeds again.",
	}
	LateNamespace = contract.Invariant{
		Name:      "service.late-namespace",
		Guarantee: "A namespace that is created late, or again, behaves like one that was there from the start.",
	}
	ReusesPods = contract.Invariant{
		Name:      "service.reuses-pods",
		Guarantee: "Work is given to an idle pod before a new one is made.",
	}
	PodsWithinBounds = contract.Invariant{
		Name:      "service.pods-within-bounds",
		Guarantee: "Besides the spare ones, there are no more pods than the demand and the cap allow.",
	}
	Drains = contract.Invariant{
		Name:      "service.drains",
		Guarantee: "After the idle timeout, only the spare pods are left.",
	}
)

// Demand follows the calls in one namespace, to know the most pods that they can
// have needed at once. The zero value is ready to use.
type Demand struct {
	running, peak, calls int
	ended                []time.Duration // within ReleaseTime
}

// Begin counts a call that begins now.
func (d *Demand) Begin(now time.Duration) {
	d.ended = slices.DeleteFunc(d.ended, func(at time.Duration) bool { return now-at >= ReleaseTime })
	d.running, d.calls = d.running+1, d.calls+1
	d.peak = max(d.peak, d.running+len(d.ended))
}

// End counts one that ends now.
func (d *Demand) End(now time.Duration) {
	d.running--
	d.ended = append(d.ended, now)
}

// Calls returns how many have begun.
func (d *Demand) Calls() int { return d.calls }

// Plus returns the demand on pods that serve both d and other, to take a Bound
// from. The peaks add up, because two namespaces need not share a pod.
func (d *Demand) Plus(other *Demand) *Demand {
	return &Demand{peak: d.peak + other.peak, calls: d.calls + other.calls}
}

// A Bound is the most pods that a namespace may have, if that is Known.
type Bound struct {
	Pods  int
	Known bool
	why   string
}

func (b Bound) String() string { return fmt.Sprintf("at most %d: %s", b.Pods, b.why) }

// Bound applies the demand and the cap, which is 0 for none. Once upset, a service
// may have pods that the demand does not explain, and only the cap is left.
func (d *Demand) Bound(spare, limit int, upset bool) Bound {
	if upset || limit > 0 && limit < d.peak {
		return Bound{spare + limit, limit > 0, fmt.Sprintf("%d spare and a cap of %d", spare, limit)}
	}
	return Bound{spare + d.peak, true, fmt.Sprintf("%d spare, and never more than %d call(s) at once", spare, d.peak)}
}

// NotReused says how ReusesPods was broken.
func NotReused(namespace string, before, after int) string {
	return fmt.Sprintf("work in %s took the pods from %d to %d, want it served by one that was idle", namespace, before, after)
}

// NotDrained says how Drains was broken.
func NotDrained(namespace string, pods, spare int, idle time.Duration) string {
	return fmt.Sprintf("after %s with no work, %s has %d pods, want at most the %d spare", human.Duration(idle), namespace, pods, spare)
}

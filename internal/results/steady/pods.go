package steady

import (
	"fmt"
	"slices"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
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
	// reached is how many pods it takes to put the bound to the test.
	reached int
}

// Tested reports whether a check of so many pods could have failed: they have reached
// the cap, or a pod for each call so far would be too many for the demand.
func (b Bound) Tested(pods int) bool { return b.Known && pods >= b.reached }

// Check returns how so many pods break [PodsWithinBounds], or nil.
func (b Bound) Check(namespace string, pods int) error {
	if !b.Known || pods <= b.Pods {
		return nil
	}
	return fmt.Errorf("%s has %d pods, want at most %d: %s", namespace, pods, b.Pods, b.why)
}

// Bound applies the demand and the cap, which is 0 for none. After a fault a service
// may have pods that the demand does not explain, so capOnly leaves the demand out.
func (d *Demand) Bound(spare, limit int, capOnly bool) Bound {
	if capOnly || limit > 0 && limit < d.peak {
		return Bound{spare + limit, limit > 0, fmt.Sprintf("%d spare and a cap of %d", spare, limit), limit}
	}
	b := Bound{spare + d.peak, true, fmt.Sprintf("%d spare, and never more than %d call(s) at once", spare, d.peak), spare + d.peak}
	if d.calls > d.peak {
		b.reached = 0
	}
	return b
}

// A NotReusedError says how [ReusesPods] was broken.
type NotReusedError struct {
	Namespace     string
	Before, After int
}

func (e NotReusedError) Error() string {
	return fmt.Sprintf("work in %s took the pods from %d to %d, want it served by one that was idle", e.Namespace, e.Before, e.After)
}

// Growth judges [ReusesPods] from counts alone. Pods that grow with one call may be a pool that
// was slow to refill, so only growth with each of two calls in a row breaks it.
type Growth struct{ grew bool }

// Add takes the counts from before and after a call, and returns a [NotReusedError] or nil.
func (g *Growth) Add(namespace string, before, after int) error {
	again := g.grew
	g.grew = after > before
	if again && g.grew {
		return NotReusedError{namespace, before, after}
	}
	return nil
}

// Growing reports whether the last call added a pod, so that the next will decide.
func (g *Growth) Growing() bool { return g.grew }

// A Drain is a namespace that has had no work for a time.
type Drain struct {
	Namespace string
	Idle      time.Duration
	// Peak is the most pods that it was seen to have.
	Pods, Peak, Spare int
}

// Check judges [Drains]. It counts only if there were pods to remove.
func (d Drain) Check() (counts bool, err error) {
	if d.Pods > d.Spare {
		return true, fmt.Errorf("after %s with no work, %s has %d pods, want at most the %d spare", human.Duration(d.Idle), d.Namespace, d.Pods, d.Spare)
	}
	return d.Peak > d.Spare, nil
}

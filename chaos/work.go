package chaos

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/sched"
)

// These keep a repeat of work that is left running from growing without end. A service
// gets more than usualUnits at once only if its pods can take them.
const usualUnits, mostUnits = 32, 512

// A unit is one call of Work. It travels in the context, across every hop.
type unit struct {
	lane   string
	ns     *namespace
	cancel context.CancelFunc
	// successors are namespaces that took the name of ns while the unit ran, and may serve it.
	successors []*namespace
	// version is the version that it must reach, or 0 if an older one will still do.
	version int
	// newPod says that it reached a pod which had not served before.
	newPod, done bool
	err          error
}

type unitKey struct{}

// succeeded and failure need the world's lock.

func (u *unit) succeeded() bool { return u.done && u.err == nil }
func (u *unit) failure() error  { return cmp.Or(u.err, errors.New("it did not return")) }

func (w *world) startWork(ns *namespace) *unit {
	w.mu.Lock()
	if ns == nil || len(w.units) == max(usualUnits, w.crowd()) {
		w.mu.Unlock()
		return nil
	}
	w.calls++
	w.resetChurn()
	u := &unit{lane: "caller " + strconv.Itoa(w.calls), ns: ns}
	if w.settled(ns) {
		u.version = ns.version
	}
	ctx, cancel := context.WithTimeout(context.WithValue(w.ctx, unitKey{}, u), w.Recovery)
	u.cancel, w.units = cancel, append(w.units, u)
	ns.demand.Begin(w.run.Now())
	ns.mostWork = max(ns.mostWork, w.underWay(ns))
	w.countFullPods(ns)
	w.mu.Unlock()
	w.run.Go(func() {
		defer cancel()
		w.run.Note(u.lane, "works in %s", ns.name)
		err := w.perform(ctx, ns.name)
		if err == nil {
			w.run.Note(u.lane, "succeeds")
		} else if !errors.Is(err, errNothingToDo) {
			w.run.Note(u.lane, "fails: %v", err)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		u.done, u.err = true, err
		w.units = slices.DeleteFunc(w.units, func(other *unit) bool { return other == u })
		for _, ns := range append(u.successors, ns) {
			ns.demand.End(w.run.Now())
		}
		w.busyUntil = max(w.busyUntil, w.run.Now()+steady.ReleaseTime)
	})
	return u
}

func (w *world) perform(ctx context.Context, namespace string) error {
	if w.Work == nil {
		return w.submitSamples(ctx, namespace)
	}
	defer sched.Enter(sched.Enter(&sched.Process{Host: caller{w}}))
	return w.Work(ctx, w.client, namespace)
}

// settled reports whether work in ns has no excuse to fail. It needs the lock.
func (w *world) settled(ns *namespace) bool {
	return w.quiet() && !w.slowWorkRecent() && ns.live && ns.ready && w.run.Now() >= ns.changed+startupTime
}

func (w *world) work(ns *namespace) {
	if ns != nil {
		w.batch(ns, 1)
	}
}

// batch does n units of work at once and waits for them. If nothing else is
// going on, one at least must succeed, and n idle pods must be enough.
func (w *world) batch(ns *namespace, n int) {
	pods := w.cluster.Pods()
	var (
		judged, rested bool
		fired, idle    int
		gap            time.Duration
	)
	w.locked(func() {
		judged, fired, idle = w.settled(ns) && len(w.units) == 0, w.fired, w.reusable(ns, pods)
		rested, gap = w.run.Now() >= w.busyUntil, w.run.Now()-w.busyUntil
	})
	var units []*unit
	for range n {
		if u := w.startWork(ns); u != nil {
			units = append(units, u)
		}
	}
	w.await(func() bool { return !slices.ContainsFunc(units, func(u *unit) bool { return !u.done }) })
	after := len(w.cluster.Pods())
	w.checkBounds()
	if judged && len(units) > 0 && w.is(func() bool { return w.hasInert && w.fired == 0 && !slices.ContainsFunc(units, (*unit).succeeded) }) {
		w.excuseByInert(units[0])
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if !judged || fired != w.fired || len(units) == 0 || !w.checkServed(ns, units) || !rested || w.pods.SingleUse {
		return
	}
	switch {
	case len(w.served) > 0 && idle >= n:
		var notReused error
		if after > len(pods) && slices.ContainsFunc(units, func(u *unit) bool { return u.newPod }) {
			notReused = steady.NotReusedError{Namespace: ns.name, Before: len(pods), After: after}
		}
		w.checkReuse(ns, notReused)
	case !w.hidesPodUse():
	case gap >= steady.ReleaseTime || ns.demand.Calls() < 2:
		// Nothing shows which pods are spare and which are used, so only calls in close succession count.
		ns.growth = steady.Growth{}
	default:
		if notReused := ns.growth.Add(ns.name, len(pods), after); ns.demand.Calls() > 2 {
			w.checkReuse(ns, notReused)
		}
	}
}

// hidesPodUse reports whether the service promises to reuse pods that it never calls. It needs the lock.
func (w *world) hidesPodUse() bool { return len(w.served) == 0 && w.madePods && w.Pods != nil }

func (w *world) leave(which int) {
	var u *unit
	if w.is(func() bool {
		if n := len(w.units); n > 0 {
			u = w.units[n-1-which%n]
		}
		return u != nil
	}) {
		w.fire(opLeave, 0, "%s leaves", u.lane)
		u.cancel()
	}
}

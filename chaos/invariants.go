package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
)

func invariant(name, guarantee string, needs ...*contract.Op) *contract.Invariant {
	return &contract.Invariant{Name: "service." + name, Guarantee: guarantee, Needs: needs}
}

func withNeeds(inv contract.Invariant, ops ...*contract.Op) *contract.Invariant {
	inv.Needs = ops
	return &inv
}

func unmet(inv *contract.Invariant, reason string) *contract.Invariant {
	inv.Unmet = reason
	return inv
}

// The invariants of package steady can be seen on a real cluster too.
var (
	steadyState   = withNeeds(steady.State)
	recovers      = unmet(withNeeds(steady.Recovers), "no work came after a fault that had fired")
	lateNamespace = unmet(withNeeds(steady.LateNamespace), "no work was done in a late namespace before a fault had fired")
	reusesPods    = unmet(withNeeds(steady.ReusesPods, hasPods), "no work came while a pod that had served was idle")
	withinBounds  = unmet(withNeeds(steady.PodsWithinBounds, hasPods), fmt.Sprintf(
		"the pods never reached Pods.Max with more work at once than they can take, of which a scenario has up to %d units "+
			"(if a pod takes several, set Pods.PerPod; to be held to the demand alone, leave Pods.Max at 0)", mostUnits))
	drains = withNeeds(steady.Drains, hasPods)

	staysInNamespace = unmet(invariant("stays-in-namespace", "No work reaches a pod of another namespace.", callsPods),
		"no work that carried its context reached a pod while there was a second namespace")
	noOutdatedPod = unmet(invariant("no-outdated-pod", "Once an update has taken hold, no work reaches a pod from before it.", callsPods),
		"no work that carried its context came after the update of a pod that had served")
	podConcurrency = unmet(invariant("pod-concurrency", "No pod has more requests at once than allowed.", callsPods), fmt.Sprintf(
		"no pod had Pods.PerPod requests while there was more work, of which a scenario has up to %d units at once", mostUnits))
	noPanic          = invariant("no-panic", "No handler panics by itself, even if the panic is swallowed.", hasHandler)
	namespaceCleanup = unmet(invariant("namespace-cleanup", "A deleted namespace leaves no watch or goroutine behind."),
		"no namespace that was watched was deleted, and none were cycled")

	converges = unmet(invariant("converges", "After faults the cluster ends as it does with none: nothing is missing, doubled, orphaned or different.", reconciles),
		"no run with faults had one without them whose workload made the same writes")
	spares = unmet(invariant("spares-the-living", "No fault leads it to delete what it keeps in a run with none.", reconciles),
		"no run with faults could be compared, and ended with an object that a run without them keeps under the same name")
	deletionsFinish = unmet(invariant("deletions-finish", "An object or a namespace that is deleted goes away.", hasFinalizers),
		"nothing that was deleted had a finalizer")
	comesToRest = invariant("comes-to-rest", "When nothing changes, it stops writing.", hasWrites)
)

func (p *plan) invariants() []*contract.Invariant {
	list := []*contract.Invariant{steadyState, recovers, lateNamespace}
	add := func(when bool, invs ...*contract.Invariant) {
		if when {
			list = append(list, invs...)
		}
	}
	add(!p.pods.SingleUse, reusesPods)
	add(p.Pods != nil, withinBounds)
	add(p.pods.IdleTimeout > 0, drains)
	add(true, staysInNamespace)
	add(p.Update != nil, noOutdatedPod)
	add(p.pods.PerPod > 0, podConcurrency)
	return append(list, noPanic, namespaceCleanup, converges, spares, deletionsFinish, comesToRest)
}

// checkServed judges work that had no excuse to fail. It needs the lock.
func (w *world) checkServed(ns *namespace, units []*unit) bool {
	ok := slices.ContainsFunc(units, (*unit).succeeded)
	err := fmt.Errorf("work in %s failed: %w", ns.name, units[0].failure())
	switch {
	case errors.Is(err, errNothingToDo):
	case errors.Is(err, errNoAnswer) && w.serviceWriteCount == 0 && !w.run.silent():
		w.run.Doubt("%v, so there is nothing to judge it by; if it acts outside the cluster, give it a Work", errNoAnswer)
	case w.fired > 0:
		w.run.Check(recovers, ok, "%v", steady.NotRecovered(w.Recovery, "Recovery", err))
	case ok && ns.late:
		w.run.Pass(lateNamespace)
	case ok:
		w.run.Pass(steadyState)
	case ns.late:
		w.lateness.Failed(true, err)
	default:
		w.lateness.Failed(false, err)
		w.run.Fail(steadyState, "with no fault injected, %v", err)
	}
	return ok
}

// checkReuse judges work that an idle pod should have served. It needs the lock.
func (w *world) checkReuse(ns *namespace, notReused error) {
	if notReused == nil {
		w.run.Pass(reusesPods)
		return
	}
	w.run.Fail(reusesPods, "%v\n(if each unit of work is meant to get its own, set Pods.SingleUse)", notReused)
	if !ns.late || w.fired == 0 {
		w.lateness.Failed(ns.late, notReused)
	}
}

func (w *world) checkLate() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if blame, err := w.lateness.Check(); blame {
		w.run.Fail(lateNamespace, "%v", err)
	}
}

func (w *world) checkBounds() {
	if w.Pods == nil && !w.run.Tracing() {
		return
	}
	pods := w.cluster.Pods()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, ns := range w.namespaces {
		if !ns.live || !w.madePods {
			continue
		}
		// A fault may cost a pod that demand does not explain, and so may slow work and each update.
		n, bound := countIn(pods, ns.name), ns.demand.Bound(w.pods.Spare, w.pods.Max, w.fired > 0 || w.slowed || ns.version > 0)
		ns.mostPods = max(ns.mostPods, n)
		judged := w.Pods != nil && bound.Known && w.quiet() && (ns.version == 0 || w.run.Now() >= ns.changed+w.Recovery)
		if !judged {
			bound.Pods = 0
		}
		w.run.Measure("pods in "+ns.name, float64(n), float64(bound.Pods))
		if judged && (n > bound.Pods || w.boundTested(ns, n, bound)) {
			err := bound.Check(ns.name, n)
			w.run.Check(withinBounds, err == nil, "%v", err)
		}
	}
}

func (w *world) checkDrained() {
	pods := w.cluster.Pods()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, ns := range w.namespaces {
		drain := steady.Drain{Namespace: ns.name, Idle: w.pods.IdleTimeout + w.Recovery, Peak: w.peakPods(ns)}
		if ns.live {
			drain.Spare = w.pods.Spare
		}
		for _, pod := range pods {
			if p := w.served[pod.UID]; ns.live && pod.Namespace == ns.name || p != nil && p.ns == ns && pod.Namespace != ns.name {
				drain.Pods++
			}
		}
		if counts, err := drain.Check(); counts && w.madePods {
			w.run.Check(drains, err == nil, "%v", err)
		}
	}
}

// checkVisit needs the lock. Work is known only where the service passes its
// context on, and otherwise u is nil.
func (w *world) checkVisit(pod kube.Pod, p *servedPod, u *unit) {
	if limit := w.pods.PerPod; limit > 0 && (p.load() > limit || p.load() == limit && w.underWay(p.ns) > limit) {
		w.run.Check(podConcurrency, p.load() <= limit, "pod %s/%s has %d requests at once, want at most %d\n"+
			"(if some are not work, set Pods.IsWork)", pod.Namespace, pod.Name, p.load(), limit)
	}
	if u == nil {
		return
	}
	w.run.Note(u.lane, "reaches pod %s/%s", pod.Namespace, pod.Name)
	// A namespace of the service's own may hold pods for everyone.
	if pod.Namespace != u.ns.name && w.namespace(pod.Namespace) != nil {
		w.run.Fail(staysInNamespace, "work in %s reached pod %s/%s", u.ns.name, pod.Namespace, pod.Name)
	} else if w.hasNeighbour(u.ns) {
		w.run.Pass(staysInNamespace)
	}
	if u.version > 0 && p.ns == u.ns && w.servedBefore(u.ns, u.version) {
		w.run.Check(noOutdatedPod, p.version >= u.version, "work in %s reached pod %s, which served it before the update", u.ns.name, pod.Name)
	}
}

func (w *world) checkWatches() {
	for _, ns := range w.namespaces {
		if !ns.live && !w.cluster.HasNamespace(ns.name) {
			if n := w.cluster.Watches(ns.name); n > 0 || ns.watched {
				w.run.Check(namespaceCleanup, n == 0, "%v after %s was deleted it is still watched %d time(s)", w.Recovery, ns.name, n)
			}
		}
	}
}

// checkOwn calls the user's invariants: all of them, or those that always hold.
func (w *world) checkOwn(onlyAlways bool) {
	for i, inv := range w.Invariants {
		if inv.Always || !onlyAlways {
			err := w.call(func(ctx context.Context) error { return inv.Check(ctx, w.owner) })
			w.run.Check(w.own[i], err == nil, "%v", err)
		}
	}
}

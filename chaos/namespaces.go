package chaos

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/sched"
)

// startupTime is how long a service may take to serve a new namespace or version.
const startupTime = steady.StartupTime

// A namespace lasts from its creation to its deletion, and another may then take its name. Only the driver changes it, with the lock.
type namespace struct {
	name string
	// ready says that Setup succeeded, and late that the service was there first.
	live, ready, late bool
	// changed is when it was set up or last updated, and version counts the updates.
	changed time.Duration
	version int
	demand  steady.Demand
	// growth judges reuse in a service that never calls its pods.
	growth steady.Growth
	// mostPods and mostWork are the most pods and units of work that it has had at once.
	mostPods, mostWork int
	// watched says that the service was watching it when it was deleted.
	watched bool
	// labels holds the labels that a step has taken from it, and unlabelled says that it was ready until then.
	labels     map[string]string
	unlabelled bool
}

// namespace returns the latest of this name, live or not, or nil.
func (w *world) namespace(name string) *namespace {
	for _, ns := range slices.Backward(w.namespaces) {
		if ns.name == name {
			return ns
		}
	}
	return nil
}

// replace deletes a namespace, and for opCreate makes it anew.
func (w *world) replace(op *contract.Op, name string) {
	if ns := w.namespace(name); ns != nil && ns.live {
		w.run.Fired(opDelete, "namespace %s is deleted", name)
		w.delete(ns)
	}
	// A finalizer that the service has not removed keeps the old one in the way.
	for slept := time.Duration(0); op == opCreate && w.cluster.HasNamespace(name) && slept < w.Recovery; slept += slept/2 + time.Second {
		w.run.Sleep(slept/2 + time.Second)
	}
	if op == opCreate && !w.cluster.HasNamespace(name) {
		w.run.Fired(opCreate, "namespace %s is created", name)
		w.setUp(w.create(name))
	}
}

func (w *world) create(name string) *namespace {
	ns := &namespace{name: name, live: w.cluster.CreateNamespace(name) == nil, late: true}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.namespaces = append(w.namespaces, ns)
	for _, u := range w.units {
		if u.ns.name == name {
			u.successors = append(u.successors, ns)
			ns.demand.Begin(w.run.Now())
		}
	}
	return ns
}

func (w *world) setUp(ns *namespace) {
	w.change(ns, "Setup", w.Setup)
}

func (w *world) update(ns *namespace) {
	if w.Update != nil && ns != nil && ns.live && ns.ready {
		w.run.Note("owner", "updates %s", ns.name)
		w.locked(func() { ns.version++ })
		w.change(ns, "Update", w.Update)
	}
}

// change calls Setup or Update. Where that fails, nothing more is demanded.
func (w *world) change(ns *namespace, name string, f func(context.Context, *Env, string) error) {
	var err error
	w.locked(func() { ns.ready = false })
	if f != nil {
		err = w.call(func(ctx context.Context) error { return f(ctx, w.owner, ns.name) })
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	ns.ready, ns.changed, w.busyUntil = err == nil, w.run.Now(), max(w.busyUntil, w.run.Now()+startupTime)
	if err != nil && w.fired == 0 {
		w.run.Fail(steadyState, "%s failed in %s with no fault injected: %v", name, ns.name, err)
	}
}

func (w *world) delete(ns *namespace) {
	watched := w.cluster.Watches(ns.name) > 0
	w.locked(func() { ns.live, ns.watched, w.busyUntil = false, watched, max(w.busyUntil, w.run.Now()+startupTime) })
	_ = w.cluster.DeleteNamespace(ns.name) // the service may have deleted it first
}

// temporaryNamespace creates a namespace with a name that is never used again.
func (w *world) temporaryNamespace() *namespace {
	ns := w.create("passing-" + strconv.Itoa(len(w.namespaces)))
	w.setUp(ns)
	return ns
}

// maxNamespaces keeps repeated storms from growing without end.
const maxNamespaces = 100

func (w *world) storm(n int, lasting time.Duration) {
	if len(w.namespaces) > maxNamespaces {
		return
	}
	w.run.Fired(opStorm, "%d namespaces come, and go after %v", n, lasting)
	storm := make([]*namespace, n)
	for i := range storm {
		storm[i] = w.temporaryNamespace()
		w.startWork(storm[i])
	}
	w.run.Sleep(lasting)
	for _, ns := range storm {
		w.delete(ns)
	}
}

// cycle gives the service one namespace after another, and counts its goroutines
// after each. A pool that is warming up levels off, and a leak rises every time.
func (w *world) cycle() {
	if len(w.namespaces) > maxNamespaces || !w.is(func() bool { return w.quiet() && !w.slowWorkRecent() && len(w.units) == 0 && len(w.armed) == 0 }) {
		return
	}
	w.run.Fired(opCycle, "namespaces come and go, one at a time")
	w.locked(func() { w.incomparable = "the number of its namespaces depends on the service" })
	var counts []int
	var born [2]map[string]int // at the last two counts
	for len(counts) < 2 || len(counts) < 4 && counts[len(counts)-1] > counts[len(counts)-2] {
		ns := w.temporaryNamespace()
		w.run.Sleep(startupTime)
		w.work(ns)
		w.delete(ns)
		w.run.Sleep(w.Recovery + w.pods.IdleTimeout)
		counts = append(counts, w.run.Goroutines())
		born[0], born[1] = born[1], goroutinesByBirth()
		w.run.Measure("goroutines", float64(counts[len(counts)-1]), float64(counts[0]))
	}
	w.run.Check(namespaceCleanup, len(counts) < 4 || counts[3] <= counts[2],
		"after each of four namespaces had come and gone there were %v goroutines, want the count to stay level%s", counts, growth(born[0], born[1]))
}

func goroutinesByBirth() map[string]int {
	counts := map[string]int{}
	if sched.On() {
		for _, g := range sched.List() {
			counts[fmt.Sprint(filepath.Base(g.Born.File), ":", g.Born.Line)]++
		}
	}
	return counts
}

func growth(before, after map[string]int) string {
	places := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(place string) bool { return after[place] <= before[place] })
	if len(places) == 0 {
		return ""
	}
	return "; the new ones were started at " + strings.Join(places[:min(len(places), 5)], ", ")
}

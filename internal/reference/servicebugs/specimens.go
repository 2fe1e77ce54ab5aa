// Package servicebugs holds faulty services: one small executor and router in
// the style of Fission v1.22.0, and one small operator, with a planted flaw in each
// specimen. They prove that every service invariant can fail. They are kept apart from package bugs,
// which must not import Kubernetes.
package servicebugs

import (
	"context"
	"net/http"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/corpus/bugs"
)

// A nil lister costs a pod only because the panic leaks the lease.
const secondIncident = lateLister | leakOnPanic

// All returns every specimen. Their targets are of type [chaos.Experiment].
func All() []bugs.Specimen {
	return []bugs.Specimen{
		specimen("release-key", releaseKey, "reuses-pods",
			"The release leaves the generation out of the key, so a pod's count never comes down."),
		specimen("late-lister", secondIncident, "no-panic",
			"A namespace added at run time gets no pod lister. Validation panics on nil after the count has gone up."),
		specimen("one-line-fix", hastyLister|leakOnPanic, "drains",
			"A late namespace gets its lister, but with no lock and before it has synced, and any other panic still leaks the lease."),
		specimen("leaked-lease", leakOnPanic, "drains",
			"A panic after a pod's count has gone up leaves it up."),
		specimen("unsynced-lister", unsyncedLister, "drains",
			"It looks for an earlier executor's pods in a lister that has not synced, and finds none."),
		specimen("stray-newline", strayNewline, "steady-state",
			"The executor ends an address with a newline, which the router puts in a URL."),
		specimen("startup-namespaces", noLateNamespaces, "late-namespace",
			"It serves only the namespaces that it saw at start-up."),
		specimen("stale-lock", staleLock, "recovers",
			"It takes a lock in the cluster that never expires, so it cannot start after a crash."),
		specimen("eager-pool", eagerRefill, "pods-within-bounds",
			"It makes a new warm pod after every request, even one that did not take the last."),
		specimen("caching-router", cachedAddress, "stays-in-namespace",
			"The router caches a pod's address under the function's bare name."),
		specimen("versionless-key", versionlessKey, "no-outdated-pod",
			"Pods are kept by the function's UID alone, so an update does not replace them."),
		specimen("crowded-pod", crowdedPod, "pod-concurrency",
			"A pod that is at its limit counts as free."),
		specimen("lingering-informer", lingeringInformer, "namespace-cleanup",
			"A namespace's pod informer runs until the executor stops."),
		specimen("twice-removed", removedTwice, "no-crash",
			"It stops a namespace's pool when that terminates, and a nil pool when it is gone."),
		specimen("locked-executor", lockedTwice, "no-deadlock",
			"Start-up takes a lock that it already holds."),
		specimen("busy-executor", busyWait, "no-spin",
			"It waits in a busy loop for an informer that it has yet to start."),
		specimen("endless-watch", endlessWatch, "no-goroutine-leak",
			"Shutdown does not stop the namespace informer."),

		flawedOperator("hasty-operator", marksFirst, "converges",
			"It marks an account done and then makes its Secret, so one failed write loses that."),
		flawedOperator("forgetful-operator", owesFromMemory, "converges",
			"It remembers only in memory which Secrets it still owes, so a crash loses one."),
		flawedOperator("doubling-operator", generatesNames, "converges",
			"It has a Secret's name generated, so a retry makes a second."),
		flawedOperator("littering-operator", leavesNoTrace, "converges",
			"It has no finalizer and sets no owner, so a deletion that it misses leaves an orphan."),
		flawedOperator("mistaken-operator", deletesByName, "spares-the-living",
			"It deletes a Secret by name, so a stale view of a deleted account costs its successor's."),
		flawedOperator("clinging-operator", keepsFinalizer, "deletions-finish",
			"It never removes its finalizer."),
		flawedOperator("stamping-operator", stampsEachTime, "comes-to-rest",
			"It writes the time whenever it looks at an account, and each write has it look again."),
		flawedOperator("fidgeting-operator", countsVisits, "comes-to-rest",
			"It rewrites each account twice a minute."),
		flawedOperator("trusting-operator", ignoresTombstones, "no-crash",
			"It takes a deleted object for a ConfigMap, and a missed deletion is a tombstone."),
	}
}

// Named returns the specimen with this name. If there is none it returns the
// zero Experiment, which every search refuses.
func Named(name string) chaos.Experiment {
	for _, s := range All() {
		if e := s.Target.(chaos.Experiment); e.Name == name {
			return e
		}
	}
	return chaos.Experiment{}
}

func specimen(name string, f flaws, breaks, flaw string) bugs.Specimen {
	return bugs.Specimen{Flaw: flaw, Breaks: "service." + breaks, Target: experiment(name, f)}
}

func flawedOperator(name string, f operatorFlaw, breaks, flaw string) bugs.Specimen {
	return bugs.Specimen{Flaw: flaw, Breaks: "service." + breaks, Target: operatorExperiment(name, f)}
}

// experiment is the same for every flaw, so it gives the search no hint.
func experiment(name string, f flaws) chaos.Experiment {
	return chaos.Experiment{
		Name: name,
		Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
			return start(ctx, Config{Kube: env.Kube, HTTP: env.HTTP, URL: env.URL, PodPort: 8888}, f)
		},
		Work: func(ctx context.Context, env *chaos.Env, namespace string) error {
			return Call(ctx, env.HTTP, env.URL, namespace)
		},
		Setup: func(ctx context.Context, env *chaos.Env, namespace string) error {
			return Deploy(ctx, env.Kube, namespace)
		},
		Update: func(ctx context.Context, env *chaos.Env, namespace string) error {
			return redeploy(ctx, env.Kube, namespace)
		},
		Pods: &chaos.Pods{
			Spare: 1, Max: maxPods, PerPod: requestsPerPod, IdleTimeout: idleTimeout,
			IsWork: func(r *http.Request) bool { return r.URL.Path != specializePath },
		},
	}
}

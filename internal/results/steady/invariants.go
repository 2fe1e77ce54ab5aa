// Package steady holds the invariants of a service that can be seen from outside, and the
// checks that a simulated experiment and a run on a real cluster both make of them.
package steady

import (
	"time"

	"github.com/shakedown/shakedown/contract"
)

const (
	// ReleaseTime is how long after a reply its pod may still count as busy.
	ReleaseTime = 2 * time.Second
	// StartupTime is how long a service may take to serve a new namespace or version.
	StartupTime = 10 * time.Second
)

// The invariants of both kinds of run.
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
		Unmet:     "the pods never reached max: raise the workload's rate, or set reuse to hold them to the demand",
	}
	Drains = contract.Invariant{
		Name:      "service.drains",
		Guarantee: "After the idle timeout, only the spare pods are left.",
		Unmet:     "there were never more pods than the spare ones",
	}
)

// The invariants of a run on a real cluster alone. The last two are about the run and not the
// service, so they are never violated, only inconclusive.
var (
	SuccessRate = contract.Invariant{Name: "service.success-rate", Guarantee: "At least the stated share of requests succeeds."}
	Latency     = contract.Invariant{Name: "service.latency", Guarantee: "The stated share of requests is answered in time."}
	Metric      = contract.Invariant{Name: "service.metric", Guarantee: "Each metric stays within its bounds."}
	TookHold    = contract.Invariant{Name: "chaos.faults-took-hold", Guarantee: "Every fault was seen to take hold."}
	CleanedUp   = contract.Invariant{Name: "chaos.cleaned-up", Guarantee: "Nothing that the run made is left in the cluster."}
)

// A ClusterInvariant is one that a run on a real cluster may report.
type ClusterInvariant struct {
	contract.Invariant
	// When says what an experiment file needs for it to apply.
	When     string
	Waivable bool
}

// OnCluster lists them all, in the order of a report.
var OnCluster = []ClusterInvariant{
	{State, "Always", false},
	{Recovers, "Any fault", true},
	{LateNamespace, "A `namespaceChurn`, and `{namespace}` in the workload's URL", true},
	{ReusesPods, "`pods` with `reuse`", true},
	{PodsWithinBounds, "`pods` with `max`, or with `reuse` and `when: always`", true},
	{Drains, "`pods` with `idleTimeout`", true},
	{SuccessRate, "`successRate`", true},
	{Latency, "`latency`", true},
	{Metric, "`metric`", true},
	{TookHold, "Any fault", false},
	{CleanedUp, "Always", false},
}

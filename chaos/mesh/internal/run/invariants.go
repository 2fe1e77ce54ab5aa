package run

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/chaos/internal/steady"
	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// Those that only a real cluster has. The last two are about the run and not the
// service, so they are never violated, only inconclusive.
var (
	successRate = contract.Invariant{Name: spec.SuccessRateName, Guarantee: "At least the stated share of requests succeeds."}
	latency     = contract.Invariant{Name: spec.LatencyName, Guarantee: "The stated share of requests is answered in time."}
	metric      = contract.Invariant{Name: spec.MetricName, Guarantee: "Each metric stays within its bounds."}
	tookHold    = contract.Invariant{Name: "chaos.faults-took-hold", Guarantee: "Every fault was seen to take hold."}
	cleanedUp   = contract.Invariant{Name: "chaos.cleaned-up", Guarantee: "Nothing that the run made is left in the cluster."}
)

// invariants returns those that apply to e.
func invariants(e *spec.Experiment) []contract.Invariant {
	list := []contract.Invariant{steady.State}
	add := func(inv contract.Invariant, when bool) {
		if when {
			list = append(list, inv)
		}
	}
	pods := e.Invariants.Pods
	add(steady.Recovers, len(e.Faults) > 0)
	add(steady.LateNamespace, churns(e) && perNamespace(e))
	add(steady.ReusesPods, slices.ContainsFunc(pods, func(p spec.Pods) bool { return p.Reuse }))
	add(steady.PodsWithinBounds, slices.ContainsFunc(pods, bounded))
	add(steady.Drains, slices.ContainsFunc(pods, func(p spec.Pods) bool { return p.IdleTimeout > 0 }))
	add(successRate, len(e.Invariants.SuccessRate) > 0)
	add(latency, len(e.Invariants.Latency) > 0)
	add(metric, len(e.Invariants.Metric) > 0)
	add(tookHold, len(e.Faults) > 0)
	return append(list, cleanedUp)
}

// bounded reports whether p limits the pods under load: by a cap, or, from the
// steady state until the first upset, by the demand.
func bounded(p spec.Pods) bool { return p.Max > 0 || p.Reuse && p.When != spec.AfterRecovery }

func churns(e *spec.Experiment) bool {
	return slices.ContainsFunc(e.Faults, func(f spec.Fault) bool { return f.NamespaceChurn != nil })
}

func perNamespace(e *spec.Experiment) bool { return strings.Contains(e.Workload.URL, spec.Placeholder) }

// healthy judges a stretch with no fault. No request may fail, unless the file
// allows for some even after recovery.
func (r *runner) healthy(t *tally) error {
	want := 1.0
	for _, bound := range r.Invariants.SuccessRate {
		if bound.When == spec.AfterRecovery {
			want = min(want, bound.Min)
		}
	}
	for _, namespace := range r.work.targets {
		if t.served[namespace] == 0 && t.failed > 0 {
			return fmt.Errorf("no work%s succeeded (the last failure: %w)", in(namespace), t.lastErr)
		}
	}
	if t.sent-t.failed < atLeast(want, t.sent) {
		return fmt.Errorf("%d of %d requests failed (the last: %w)", t.failed, t.sent, t.lastErr)
	}
	return nil
}

func (r *runner) judgeRecovery(after *tally) bool {
	err := r.healthy(after)
	if err != nil && len(r.Faults) == 0 {
		r.log.doubt(steady.State, "with no fault injected, %v", err)
		return false
	}
	if err != nil {
		r.log.fail(steady.Recovers, "%s after the last fault, %v\n(if it needs longer, raise recovery)", human.Duration(r.Recovery), err)
		return false
	}
	r.log.pass(steady.Recovers, after.sent)
	return true
}

// judgeRun applies the bounds that always hold: to each fault's time, and then to all of it.
func (r *runner) judgeRun(stretches ...*tally) {
	const part = "over the whole run"
	r.judgeFaults()
	all := sum(stretches)
	r.judgeRequests(spec.Always, part, all)
	r.log.show(all.stretch(part))
}

// judgeRequests applies the bounds of one kind to a part of the run.
func (r *runner) judgeRequests(when spec.When, part string, t *tally) {
	const idle = "%s, no request was sent: raise the rate or the duration"
	for _, bound := range r.Invariants.SuccessRate {
		switch good := t.sent - t.failed; {
		case bound.When != when:
		case t.sent == 0:
			r.log.doubt(successRate, idle, part)
		case good < atLeast(bound.Min, t.sent):
			r.log.fail(successRate, "%s, %d of %d requests succeeded (%s), want at least %s (the last failure: %v)",
				part, good, t.sent, percent(float64(good)/float64(t.sent)), percent(bound.Min), t.lastErr)
		case t.unsent > 0:
			r.log.doubt(successRate, "%d requests were not sent, because %d were already waiting", t.unsent, maxInFlight)
		default:
			r.log.pass(successRate, t.sent)
		}
	}
	for i, bound := range r.Invariants.Latency {
		switch {
		case bound.When != when:
		case t.sent == 0:
			r.log.doubt(latency, idle, part)
		case t.timed == 0:
			r.log.doubt(latency, "%s, no request succeeded, so there is no time to judge", part)
		case t.timed-t.slow[i] < atLeast(bound.Quantile, t.timed):
			r.log.fail(latency, "%s, %d of %d requests timed out or took over %s (the slowest %s), want %s within it",
				part, t.slow[i], t.timed, human.Duration(bound.Max), human.Roughly(t.slowest), percent(bound.Quantile))
		case t.unsent > 0:
			r.log.doubt(latency, "%d requests were not sent, because %d were already waiting", t.unsent, maxInFlight)
		default:
			r.log.pass(latency, t.timed)
		}
	}
}

// atLeast returns how many of n make up a share. The slack keeps 0.07 of 100 at 7.
func atLeast(share float64, n int64) int64 { return int64(math.Ceil(share*float64(n) - 1e-9)) }

func percent(share float64) string { return fmt.Sprintf("%.5g%%", 100*share) }

// in names a target of the workload. Its only one is "" if the URL has no namespace.
func in(namespace string) string {
	if namespace == "" {
		return ""
	}
	return " in " + namespace
}

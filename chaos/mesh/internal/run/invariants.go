package run

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/text/human"
)

// invariants returns the invariants that apply to e.
func invariants(e *spec.Experiment) (list []contract.Invariant) {
	pods := e.Invariants.Pods
	applies := map[string]bool{
		steady.State.Name:            true,
		steady.Recovers.Name:         len(e.Faults) > 0,
		steady.LateNamespace.Name:    churns(e) && perNamespace(e),
		steady.ReusesPods.Name:       slices.ContainsFunc(pods, func(p spec.Pods) bool { return p.Reuse }),
		steady.PodsWithinBounds.Name: slices.ContainsFunc(pods, bounded),
		steady.Drains.Name:           slices.ContainsFunc(pods, func(p spec.Pods) bool { return p.IdleTimeout > 0 }),
		steady.SuccessRate.Name:      len(e.Invariants.SuccessRate) > 0,
		steady.Latency.Name:          len(e.Invariants.Latency) > 0,
		steady.Metric.Name:           len(e.Invariants.Metric) > 0,
		steady.TookHold.Name:         len(e.Faults) > 0,
		steady.CleanedUp.Name:        true,
	}
	for _, inv := range steady.OnCluster {
		if applies[inv.Name] {
			list = append(list, inv.Invariant)
		}
	}
	return list
}

// bounded reports whether p limits the pods under load: by a cap, or, from the
// steady state until the first fault, by the demand.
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

func (r *runner) judgeRecovery(after *tally) {
	err := r.healthy(after)
	switch {
	case err == nil:
		r.log.pass(steady.Recovers, after.sent)
		return
	case len(r.Faults) == 0:
		r.log.doubt(steady.State, "with no fault injected, %v", err)
	default:
		r.log.fail(steady.Recovers, "%v", steady.NotRecovered(r.Recovery, "recovery", err))
	}
	r.late.Failed(false, err)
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
			r.log.doubt(steady.SuccessRate, idle, part)
		case good < atLeast(bound.Min, t.sent):
			r.log.fail(steady.SuccessRate, "%s, %d of %d requests succeeded (%s), want at least %s (the last failure: %v)",
				part, good, t.sent, percent(float64(good)/float64(t.sent)), percent(bound.Min), t.lastErr)
		case t.unsent > 0:
			r.log.doubt(steady.SuccessRate, "%d requests were not sent, because %d were already waiting", t.unsent, maxInFlight)
		default:
			r.log.pass(steady.SuccessRate, t.sent)
		}
	}
	for i, bound := range r.Invariants.Latency {
		switch {
		case bound.When != when:
		case t.sent == 0:
			r.log.doubt(steady.Latency, idle, part)
		case t.timed == 0:
			r.log.doubt(steady.Latency, "%s, no request succeeded, so there is no time to judge", part)
		case t.timed-t.slow[i] < atLeast(bound.Quantile, t.timed):
			r.log.fail(steady.Latency, "%s, %d of %d requests timed out or took over %s (the slowest %s), want %s within it",
				part, t.slow[i], t.timed, human.Duration(bound.Max), human.Roughly(t.slowest), percent(bound.Quantile))
		case t.unsent > 0:
			r.log.doubt(steady.Latency, "%d requests were not sent, because %d were already waiting", t.unsent, maxInFlight)
		default:
			r.log.pass(steady.Latency, t.timed)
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

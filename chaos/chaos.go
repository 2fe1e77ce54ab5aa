// Package chaos puts a service or a controller that runs on Kubernetes under faults, in
// virtual time and with no cluster, and judges it from outside.
//
//	func TestOperator(t *testing.T) {
//		chaos.Check(t, chaos.Experiment{
//			Name: "operator", Main: main,
//			Install: []string{"../config/crd/bases"}, Samples: []string{"../config/samples"},
//		})
//	}
//
// The faults are crashes and errors at each write, stale and missed events, handler panics,
// namespace churn, dying pods and a lossy network. Each is a step of a scenario, so a failure
// shrinks and replays like any other. A controller must leave the cluster as it does in a run
// with no faults. A service can answer every request and still be broken, so the checks also
// watch its pods, watches and goroutines.
package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"unicode"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

// Check proves the steady state, tries each fault once at each site that it has
// seen, and then searches mixtures. In all else it is like [props.Check].
func Check(t *testing.T, e Experiment, opts ...props.Option) {
	t.Helper()
	props.Check(t, e, options(opts)...)
}

// Search is like [props.Search].
func Search(t *testing.T, e Experiment, opts ...props.Option) *report.Report {
	t.Helper()
	return props.Search(t, e, options(opts)...)
}

// Replay is like [props.Replay].
func Replay(t *testing.T, e Experiment, scenario corpus.Scenario, opts ...props.Option) *report.Report {
	t.Helper()
	return props.Replay(t, e, scenario, options(opts)...)
}

func options(opts []props.Option) []props.Option {
	return append(slices.Clip(opts), func(o *search.Options) { o.Search = "chaos" })
}

// Spec implements [contract.Target].
func (e Experiment) Spec() (*contract.Spec, error) {
	e.Recovery = cmp.Or(e.Recovery, 3*time.Minute)
	if err := e.validate(); err != nil {
		return nil, fmt.Errorf("experiment %q: %w", e.Name, err)
	}
	p := &plan{Experiment: e}
	if err := p.load(); err != nil {
		return nil, fmt.Errorf("experiment %q: %w", e.Name, err)
	}
	if e.Pods != nil {
		p.pods = *e.Pods
	}
	for _, inv := range e.Invariants {
		p.own = append(p.own, &contract.Invariant{Name: inv.Name, Guarantee: inv.Guarantee})
	}
	return &contract.Spec{
		Name:       e.Name,
		Contract:   "service",
		Invariants: append(p.invariants(), p.own...),
		Waive:      e.Waive,
		Ops:        allOps,
		Shutdown:   opShutdown,
		DrawSteps:  p.drawSteps,
		Sweep:      p.sweep,
		Play:       p.play,
		Timeline:   20,
		StepCost:   20 * time.Microsecond,
	}, nil
}

// A plan is an experiment with its defaults filled in.
type plan struct {
	Experiment
	pods Pods
	own  []*contract.Invariant

	installed, samples []declared
	// starts counts how often the service has been started in this process.
	starts atomic.Int64
	// probed says that probeInert has run in this process.
	probed atomic.Bool
	// references holds, by workload, how each variant of a run with no faults has ended.
	references map[string][]*ending
}

func (e *Experiment) validate() error {
	switch p := e.Pods; {
	case (e.Start == nil) == (e.Main == nil):
		return errors.New("it needs a Start or a Main function, and not both")
	case (e.Work == nil) == (len(e.Samples) == 0):
		return errors.New("it needs a Work function or Samples, and not both")
	case len(e.Args) > 0 && e.Main == nil:
		return errors.New("its Args are for a Main, and it has none")
	case slices.ContainsFunc(e.Ignore, func(s string) bool { return s == "" || !unicode.IsUpper(rune(s[0])) }):
		return fmt.Errorf(`its Ignore is %q, want each to begin with a kind, as "Widget.status.attempts" does`, e.Ignore)
	case slices.ContainsFunc(e.Without, func(f kube.Feature) bool { return !slices.Contains(features, f) }):
		return fmt.Errorf("its Without is %q, want some of %q", e.Without, features)
	case e.Recovery < time.Second || e.Recovery > 24*time.Hour:
		return fmt.Errorf("its Recovery is %v, want 1s to 24h", e.Recovery)
	case p != nil && (p.Spare < 0 || p.Max < 0 || p.PerPod < 0 || p.IdleTimeout < 0):
		return errors.New("its Pods has a negative number")
	case slices.ContainsFunc(e.Invariants, func(inv Invariant) bool { return inv.Check == nil }):
		return errors.New("each of its Invariants needs a Check function")
	}
	return nil
}

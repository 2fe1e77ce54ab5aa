// Package chaos puts a service that runs on Kubernetes under faults, in virtual
// time and with no cluster, and judges it from outside.
//
//	func TestExecutor(t *testing.T) {
//		chaos.Check(t, chaos.Experiment{Name: "executor", Start: start, Work: call})
//	}
//
// The faults are handler panics, namespace churn, dying pods, a failing API
// server, a lossy network and restarts. Each is a step of a scenario, so a failure
// shrinks and replays like any other. A service can answer every request and
// still be broken, so the checks also watch its pods, watches and goroutines.
package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/engine"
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
	return append(slices.Clip(opts), func(o *engine.Options) { o.Search = "chaos" })
}

// Spec implements [contract.Target].
func (e Experiment) Spec() (*contract.Spec, error) {
	e.Recovery = cmp.Or(e.Recovery, 3*time.Minute)
	if err := e.validate(); err != nil {
		return nil, fmt.Errorf("experiment %q: %w", e.Name, err)
	}
	p := &plan{Experiment: e}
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
		Play:       p.play,
		StepCost:   20 * time.Microsecond,
	}, nil
}

// A plan is an experiment with its defaults filled in.
type plan struct {
	Experiment
	pods Pods
	own  []*contract.Invariant
}

func (e *Experiment) validate() error {
	switch p := e.Pods; {
	case e.Start == nil || e.Work == nil:
		return errors.New("it needs a Start and a Work function")
	case e.Recovery < time.Second || e.Recovery > 24*time.Hour:
		return fmt.Errorf("its Recovery is %v, want 1s to 24h", e.Recovery)
	case p != nil && (p.Spare < 0 || p.Max < 0 || p.PerPod < 0 || p.IdleTimeout < 0):
		return errors.New("its Pods has a negative number")
	case slices.ContainsFunc(e.Invariants, func(inv Invariant) bool { return inv.Check == nil }):
		return errors.New("each of its Invariants needs a Check function")
	}
	return nil
}

//go:build linux

package bench

import (
	"slices"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

// judged returns the work in a report, and fails t if anything broke or went unjudged.
func judged(t *testing.T, r *report.Report) tally {
	for _, res := range r.With(contract.Violated, contract.Inconclusive) {
		t.Fatalf("%s: %s %s", res.Verdict, res.Invariant, res.Reason)
	}
	return tally{steps: r.Targets[0].Steps, scenarios: r.Targets[0].Scenarios}
}

func search(t *testing.T, in trial, target contract.Target) tally {
	size := props.Budget(in.budget)
	if in.budget == 0 {
		size = props.Effort(0.02)
	}
	return judged(t, props.Search(t, target, props.InProcess(), props.Seed(in.seed), size))
}

// ordinary keeps target's own generator, less what the peers do not play: the
// named ops, repeats and races. The body of either is played once, in order.
func ordinary(t *testing.T, target contract.Target, without ...string) contract.Target {
	spec, err := target.Spec()
	must(t, err)
	draw := spec.DrawSteps
	spec.DrawSteps = func(g *contract.Gen) []contract.Step {
		g.Lacking = append(slices.Clip(g.Lacking), without...)
		return flatten(draw(g))
	}
	return spec
}

func flatten(steps []contract.Step) []contract.Step {
	for i := 0; i < len(steps); {
		if steps[i].IsRepeat() || steps[i].IsTogether() {
			steps = slices.Replace(steps, i, i+1, steps[i].Steps...)
		} else {
			i++
		}
	}
	return steps
}

// only makes every scenario of a search the given one. Replay would also keep a
// timeline, which a search does not.
func only(t *testing.T, target contract.Target, text corpus.Scenario) contract.Target {
	spec, err := target.Spec()
	must(t, err)
	scenario, err := text.Decode(spec)
	must(t, err)
	spec.DrawConfig = func(*contract.Gen) contract.Args { return scenario.Config }
	spec.DrawSteps = func(*contract.Gen) []contract.Step { return scenario.Steps }
	return spec
}

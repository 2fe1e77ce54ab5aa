package demo

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

const (
	noSpin = "runner.no-spin"
	// effort takes the reference runner well past the eleventh day, and keeps the demo short.
	effort = 0.3
)

// production is how the runner of the incident was configured.
var production = runnertest.Config{Min: 3 * time.Second, Max: 10 * time.Second, Burst: 1}

func elevenDays() story {
	var stoppedAt time.Duration
	return story{{
		name: "drifting-runner",
		before: func(n *narrator) {
			n.stress(terminal.Bold, "The runner that stopped after eleven days")
			n.say(`
Kubernetes' BoundedFrequencyRunner calls a function at most once per min, and at
least once per max. With min %s and max %s it worked for eleven days. Then it
spun at 100%% CPU and never called the function again (kubernetes#103286). Its
token bucket lost a sliver of a token to rounding in every period.

Searching a runner with the same flaw, in virtual time...
`, production.Min, production.Max)
		},
		search: func(t *testing.T) *report.Report {
			return props.Search(t, bugs.Named("drifting-runner"), props.Until(noSpin), stockRuntime)
		},
		after: func(n *narrator, r *report.Report) error {
			res := r.Result(noSpin)
			if res == nil || res.Verdict != contract.Violated {
				return errors.New("the drifting runner was not seen to spin")
			}
			v := res.Violation
			stoppedAt = v.At
			n.say("%s\n", abridged(*res))
			n.stress(terminal.Red, "It stops at period %s, after %s of simulated time.\nFinding that took %s.",
				human.Count(int64(stoppedAt/production.Max)), human.Duration(stoppedAt), v.FoundAfter.Round(10*time.Millisecond))
			return nil
		},
	}, {
		name:   "reference-runner",
		before: func(n *narrator) { n.say("\nSearching the reference runner, with the same settings...\n") },
		search: func(t *testing.T) *report.Report {
			target := reference.Runner("reference-runner", runnertest.StartToStart, false)
			target.Configs = []runnertest.Config{production}
			return props.Search(t, target, props.Effort(effort), stockRuntime)
		},
		after: func(n *narrator, r *report.Report) error {
			if err := r.WriteText(n.w, report.TextOptions{Color: n.color}); err != nil {
				return err
			}
			longest := r.Targets[0].Simulated
			if r.ExitCode() != report.ExitHeld || longest <= stoppedAt {
				return fmt.Errorf("the reference runner was not seen to hold past %s", human.Duration(stoppedAt))
			}
			n.say("")
			n.stress(terminal.Green, "It runs on: every invariant held, for up to %s of simulated time.\n", human.Roughly(longest))
			return nil
		},
	}}
}

// abridged returns res cut down to fit a screen. The report has all of it.
func abridged(res report.Result) report.Result {
	const ends = 3
	v := *res.Violation
	v.Stacks = ""
	if last := len(v.Timeline) - ends; last > ends {
		tail := slices.Clone(v.Timeline[last:])
		for _, e := range v.Timeline[ends:last] {
			tail[0].Omitted += 1 + e.Omitted
		}
		v.Timeline = slices.Concat(v.Timeline[:ends], tail)
	}
	res.Violation = &v
	return res
}

package demo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/reference/service"
	"github.com/shakedown/shakedown/internal/reference/servicebugs"
	"github.com/shakedown/shakedown/internal/text/terminal"
	"github.com/shakedown/shakedown/report"
)

func podPerRequest() story {
	first := callScene(servicebugs.Named("release-key"), true,
		"The release leaves part of the key out, so a pod stays busy for good:")
	introduce := first.before
	first.before = func(n *narrator) {
		n.stress(terminal.Bold, "The pool that made a pod for every request")
		n.say(`
A fork of Fission kept a warm pod in each namespace, and was meant to reuse the
pods that had served. It had two bugs, and either one stopped all reuse. No call
failed, so nothing that looked at answers could tell.

Making %d calls, %s apart, in a new namespace of a simulated cluster...
`, calls, pause)
		introduce(n)
	}
	return story{
		first,
		callScene(servicebugs.Named("late-lister"), true,
			"A late namespace has no pod lister, and net/http swallows the panic:"),
		callScene(service.Experiment(), false, "The reference executor and router:"),
	}
}

// callScene replays the incident's calls on e, which is expected to leak pods or not.
func callScene(e chaos.Experiment, leaks bool, introduction string) scene {
	var log callLog
	return scene{
		name:   e.Name,
		before: func(n *narrator) { n.say("%s\n", introduction) },
		search: func(t *testing.T) *report.Report { return log.replay(t, e) },
		after: func(n *narrator, r *report.Report) error {
			pods, answered, err := log.read(r.Targets[0].Gauges)
			if err != nil {
				return fmt.Errorf("%s: %w", e.Name, err)
			}
			style := terminal.Green
			if leaks {
				style = terminal.Red
			}
			n.chart(style, pods)
			broken := r.With(contract.Violated)
			for _, res := range r.Bugs() {
				n.say("  violated: %s (%s)", res.Invariant, res.Target)
				for _, echo := range res.Violation.Also {
					n.say("      also: %s", echo.Invariant)
				}
			}
			n.stress(style, "  Pods went from %d to %d, and %d of %d calls returned 200.\n", pods[0], pods[calls], answered, calls)
			if grew := pods[calls] > pods[1]; answered < calls || grew != leaks || len(broken) > 0 != leaks {
				return fmt.Errorf("%s answered %d calls, had %v pods and broke %d invariants", e.Name, answered, pods, len(broken))
			}
			return nil
		},
	}
}

// chart draws a column for each count of pods, two pods to a line.
func (n *narrator) chart(style terminal.Style, pods []int) {
	for floor := (slices.Max(pods) - 1) / 2 * 2; floor >= 0; floor -= 2 {
		var line strings.Builder
		for _, count := range pods {
			line.WriteString([]string{"    ", "  ▄▄", "  ██"}[min(max(count-floor, 0), 2)])
		}
		n.stress(style, "%12s%s", "", strings.TrimRight(line.String(), " "))
	}
	var counts, numbers strings.Builder
	for i, count := range pods {
		fmt.Fprintf(&counts, "%4d", count)
		fmt.Fprintf(&numbers, "%4d", i)
	}
	n.say("  pods      %s\n  after call%s\n", &counts, &numbers)
}

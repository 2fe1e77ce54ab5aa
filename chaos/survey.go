package chaos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
)

// A survey tells the run where faults could go. Besides the sites of traps, which spring tells,
// each finding is a line that begins with one of these words.
const (
	// sawWrite and sawChange go on with a phase, a site or a resource, and a count.
	sawWrite, sawChange = "write", "change"
	// These go on with a resource: one that the service watches, or that it or the workload has made.
	sawWatch, sawChild, sawInput = "watch", "child", "input"
)

// maxSwept is how many writes at one site are each given faults, and maxRewind how many
// changes to one resource are each hidden, in one phase.
const maxSwept, maxRewind = 21, 6

type survey struct {
	// phase names the steps so far, sleeps aside, and is empty once there have been too many or a trap.
	phase  string
	steps  int
	counts map[string]int
}

func phaseName(steps []contract.Step) string {
	return fmt.Sprint(slices.DeleteFunc(slices.Clone(steps), func(s contract.Step) bool { return s.Op == opSleep }))
}

// enterPhase is called for each step, and with nil after the last.
func (w *world) enterPhase(s *contract.Step) {
	if s != nil && s.Op == opSleep {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stir()
	clear(w.refusals)
	w.steps++
	if s == nil || w.steps > 2 || w.steps > 1 && w.phase == "" || slices.Contains(traps, s.Op) {
		w.phase = ""
		return
	}
	w.phase, w.counts = strings.TrimSpace(w.phase+" "+s.String()), map[string]int{}
}

func (w *world) sawWrite(at string)      { w.count(sawWrite, at, maxSwept) }
func (w *world) sawChange(plural string) { w.count(sawChange, plural, maxRewind) }

func (w *world) count(what, at string, most int) {
	var line string
	w.locked(func() {
		if w.phase != "" && w.counts[what+at] < most {
			w.counts[what+at]++
			line = fmt.Sprint(what, " [", w.phase, "]|", at, "|", w.counts[what+at])
		}
	})
	if line != "" {
		w.run.Saw(line)
	}
}

// sawResources is called at the end of a scenario. It needs the lock.
func (w *world) sawResources() {
	for _, plural := range w.watched {
		w.run.Saw(sawWatch + " " + plural)
	}
	for _, o := range w.origins {
		if what := map[author]string{byWorkload: sawInput, byService: sawChild}[o.author]; what != "" && disposable(o.first, o.author) {
			w.run.Saw(what + " " + o.first.Resource.Resource)
		}
	}
}

// seen returns what follows a word in the lines that begin with it.
func (d drawer) seen(word string) (rest []string) {
	for _, line := range d.Seen {
		if after, ok := strings.CutPrefix(line, word+" "); ok {
			rest = append(rest, after)
		}
	}
	return rest
}

// counted calls f for each write or change that a phase has been seen to make, numbered from 1.
func (d drawer) counted(word string, phase []contract.Step, f func(at string, n int)) {
	for _, line := range d.seen(word) {
		if rest, ok := strings.CutPrefix(line, phaseName(phase)+"|"); ok {
			at, count, _ := strings.Cut(rest, "|")
			var n int
			_, _ = fmt.Sscan(count, &n) // count wrote it
			f(at, n)
		}
	}
}

package chaos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
)

// A survey tells the run where faults could go, in lines of text. The function trigger adds the
// sites of traps, and every other line begins with one of these words.
const (
	// sawWrite and sawChange go on with a phase, a site or a resource, and a count.
	sawWrite, sawChange = "write", "change"
	// sawCall goes on with a phase, a trap and its site, and 1.
	sawCall = "call"
	// sawReach goes on with a trap and its site, which the scenario came to before its recovery.
	sawReach = "reach"
	// These go on with a resource: one that the service watches, or that it or the workload has made.
	sawWatch, sawChild, sawInput = "watch", "child", "input"
)

// maxSwept is how many writes at one site are each given faults, and maxRewind how many
// changes to one resource are each hidden, in one phase. The fields skip and back go no further.
const maxSwept, maxRewind = 21, 20

type survey struct {
	// phase names the steps so far, sleeps aside, and is empty once there have been too many or a trap.
	phase  string
	steps  int
	counts map[string]int
	// swept says that the sweep puts faults in this phase.
	swept bool
	// recovering says that the steps are over, and no trap can fire.
	recovering bool
	// busySites and busyResources have had more writes or changes in such a phase than the sweep reaches.
	busySites, busyResources []string
}

// name returns the phase's steps, sleeps aside.
func (ph phase) name() string {
	var words []string
	for _, s := range ph.with() {
		if s.Op != opSleep {
			words = append(words, s.String())
		}
	}
	return strings.Join(words, " ")
}

// surveyFirstStart counts what the service does until end is called, unless a trap is set.
func (w *world) surveyFirstStart() (end func()) {
	w.locked(func() {
		if w.steps == 0 {
			w.phase, w.counts, w.swept = firstStart.name(), map[string]int{}, true
		}
	})
	return func() { w.locked(func() { w.phase, w.swept = "", false }) }
}

// enterPhase is called for each step, and with nil after the last.
func (w *world) enterPhase(s *contract.Step) {
	if s != nil && s.Op == opSleep {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.resetChurn()
	clear(w.refusals)
	w.steps, w.recovering = w.steps+1, s == nil
	if s == nil || w.steps > 2 || w.steps > 1 && w.phase == "" || slices.Contains(traps, s.Op) {
		w.phase = ""
		return
	}
	w.swept = w.steps == 1 && s.String() == opWork.With().String() || w.steps == 2 && w.swept && isPhaseAction(s)
	w.phase, w.counts = strings.TrimSpace(w.phase+" "+s.String()), map[string]int{}
}

func (w *world) sawWrite(at string) { w.count(sawWrite, at, maxSwept, &w.busySites) }

func (w *world) sawCall(trap string) {
	w.count(sawCall, trap, 1, new([]string))
	if w.is(func() bool { return w.steps > 0 && !w.recovering && w.fired == 0 }) {
		w.run.Saw(sawReach + " " + trap)
	}
}

func (w *world) sawChange(plural string) {
	if w.is(func() bool { return w.steps > 0 }) { // no view is stale at the first start
		w.count(sawChange, plural, maxRewind, &w.busyResources)
	}
}

func (w *world) count(what, at string, most int, busy *[]string) {
	var line string
	w.locked(func() {
		if w.phase == "" {
			return
		}
		w.counts[what+at]++
		if n := w.counts[what+at]; n <= most {
			line = fmt.Sprint(what, " ", w.phase, "|", at, "|", n)
		} else if n == most+1 && w.swept {
			*busy = append(*busy, at)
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

// sayWhatIsNotSwept is called at the end of a scenario. It needs the lock.
func (w *world) sayWhatIsNotSwept() {
	if len(w.busySites) > 0 {
		w.run.Unswept("after one step, faults reach only the first %d writes at %s, and there are more", maxSwept, w.busySites[0])
	}
	for _, plural := range w.busyResources {
		if w.declarative() && slices.Contains(w.watched, plural) {
			w.run.Unswept("a stale list hides only the last %d changes to %s, and one step leads to more", maxRewind, plural)
		}
	}
}

// seen returns what follows a word in the lines that begin with it.
func (g generator) seen(word string) []string { return following(word, g.Seen) }

func following(word string, lines []string) (rest []string) {
	for _, line := range lines {
		if after, ok := strings.CutPrefix(line, word+" "); ok {
			rest = append(rest, after)
		}
	}
	return rest
}

// counted calls f for each write or change that a phase has been seen to make, numbered from 1.
func (g generator) counted(word string, ph phase, f func(at string, n int)) {
	name := ph.name()
	for _, line := range g.seen(word) {
		if rest, ok := strings.CutPrefix(line, name+"|"); ok {
			at, count, _ := strings.Cut(rest, "|")
			var n int
			_, _ = fmt.Sscan(count, &n) // count wrote it
			f(at, n)
		}
	}
}

package sim

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A goroutine is one entry of a runtime.Stack dump, which begins like
// "goroutine 7 [chan receive (durable), synctest bubble 3]:".
type goroutine struct {
	id, bubble  int64
	state, text string
}

type goroutines []goroutine

func parse(text string) goroutine {
	header, _, _ := strings.Cut(text, "\n")
	_, state, _ := strings.Cut(header, "[")
	return goroutine{
		id:     numberAfter(header, "goroutine "),
		bubble: numberAfter(header, "synctest bubble "),
		state:  state,
		text:   text,
	}
}

func numberAfter(text, prefix string) int64 {
	_, rest, _ := strings.Cut(text, prefix)
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	n, _ := strconv.ParseInt(digits, 10, 64) // 0 stands for none
	return n
}

func self() goroutine {
	var buf [96]byte
	return parse(string(buf[:runtime.Stack(buf[:], false)]))
}

// snapshot returns every goroutine of the process, the caller first.
func snapshot() goroutines {
	for size := 32 << 10; ; size *= 4 {
		buf := make([]byte, size)
		if n := runtime.Stack(buf, true); n < size {
			var all goroutines
			for text := range strings.SplitSeq(string(buf[:n]), "\n\n") {
				all = append(all, parse(text))
			}
			return all
		}
	}
}

// members returns those of all that belong to the run.
func (w *World) members(all goroutines) goroutines {
	bubble := w.bubble.Load()
	return slices.DeleteFunc(slices.Clone(all), func(g goroutine) bool {
		if w.Clock == Real {
			// An abandoned bubble may run on, and its timers start new goroutines.
			return w.before[g.id] || g.bubble != 0
		}
		return g.bubble != bubble || bubble == 0 || strings.Contains(g.text, "sim.(*World).ending")
	})
}

// Goroutines counts the run's goroutines.
func (w *World) Goroutines() int {
	w.Spend(pollCost)
	return len(w.members(snapshot()))
}

func ids(all goroutines) map[int64]bool {
	set := map[int64]bool{}
	for _, g := range all {
		set[g.id] = true
	}
	return set
}

func (gs goroutines) any(is func(goroutine) bool) bool { return slices.ContainsFunc(gs, is) }

func (g goroutine) in(states ...string) bool {
	return slices.ContainsFunc(states, func(s string) bool { return strings.HasPrefix(g.state, s) })
}

func (g goroutine) onMutex() bool { return g.in("sync.Mutex", "sync.RWMutex") }
func (g goroutine) asleep() bool  { return g.in("sleep") }

func (g goroutine) maybeOnTimer() bool {
	return g.in("chan receive", "select", "IO wait") && !g.in("chan receive (nil", "select (no")
}

// busy errs towards yes: a state that it does not know may be a passing one. The
// harness's own polling and watching, and waiting for input, do not count.
func (g goroutine) busy() bool {
	return !g.in("chan ", "select", "sleep", "sync.", "synctest.", "IO wait", "coroutine") &&
		!strings.Contains(g.text, "sim.(*World).watch") &&
		!strings.Contains(g.text, "os/signal.signal_recv") &&
		!strings.Contains(g.text, "internal/engine.listen") &&
		!g.polling()
}

// recursing reports whether the dump has left out thousands of its frames.
func (g goroutine) recursing() bool { return g.busy() && numberAfter(g.text, "\n...") > 2000 }

func (g goroutine) polling() bool {
	return strings.Contains(g.text, "sim.(*World).poll") && !strings.Contains(g.text, "sim.(*World).unjam")
}

func stallOf(members goroutines, spin bool) *Stall {
	culprit := goroutine.onMutex
	if spin {
		culprit = goroutine.busy
	}
	var first, rest goroutines
	var where []string
	for _, g := range members {
		if !culprit(g) {
			rest = append(rest, g)
			continue
		}
		first = append(first, g)
		if frames := g.frames(); len(frames) > 0 {
			// A spinner is caught at a different depth each time, but came in one way.
			if spin {
				slices.Reverse(frames)
			}
			where = append(where, frames[0].function)
		}
	}
	slices.Sort(where)
	return &Stall{Spin: spin, Where: strings.Join(slices.Compact(where), ", "), Stacks: render(append(first, rest...))}
}

type frame struct{ function, place string }

// plumbing is the code whose frames tell the reader nothing.
var plumbing = []string{
	"runtime.", "runtime/debug.", "panic", "internal/", "sync.", "testing.", "testing/synctest.", "time.",
	"github.com/shakedown/shakedown/internal/sim.", "github.com/shakedown/shakedown/internal/play.",
}

// frames returns the calls on the stack, innermost first, without the plumbing.
func (g goroutine) frames() []frame {
	var frames []frame
	lines := strings.Split(g.text, "\n")
	for i := 2; i < len(lines); i++ {
		function, created := strings.CutPrefix(lines[i-1], "created by ")
		if !strings.HasPrefix(lines[i], "\t") || slices.ContainsFunc(plumbing, func(p string) bool { return strings.HasPrefix(function, p) }) {
			continue
		}
		if created {
			function, _, _ = strings.Cut(lines[i-1], " in goroutine")
		} else if open := strings.LastIndex(function, "("); open > 0 {
			function = function[:open]
		}
		place, _, _ := strings.Cut(strings.TrimSpace(lines[i]), " +0x")
		frames = append(frames, frame{function, place})
	}
	return frames
}

// render writes the stacks that have something to say, each different one once.
func render(gs goroutines) string {
	const maxStacks, maxFrames = 6, 10
	var stacks []string
	for _, g := range gs {
		frames := g.frames()
		state := g.state[:max(0, strings.IndexAny(g.state, ",]"))]
		text := "goroutine [" + strings.TrimSuffix(state, " (durable)") + "]:"
		for _, f := range frames[:min(len(frames), maxFrames)] {
			text += "\n  " + f.function + "\n      " + f.place
		}
		if len(frames) > 0 && len(stacks) < maxStacks && !slices.Contains(stacks, text) {
			stacks = append(stacks, text)
		}
	}
	return strings.Join(stacks, "\n")
}

// Tidy shortens a dump of stacks, as the runtime prints one, to what matters.
func Tidy(dump string) string {
	var gs goroutines
	for text := range strings.SplitSeq(dump, "\n\n") {
		if strings.HasPrefix(text, "goroutine ") {
			gs = append(gs, parse(text))
		}
	}
	return render(gs)
}

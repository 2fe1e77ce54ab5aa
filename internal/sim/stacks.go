package sim

import (
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/shakedown/shakedown/internal/sched"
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

// scheduledBubble is the number of the bubble that package sched runs.
const scheduledBubble = 1 << 62

func (gs goroutines) filter(are func(goroutine) bool) goroutines {
	return slices.DeleteFunc(slices.Clone(gs), func(g goroutine) bool { return !are(g) })
}

func (g goroutine) in(states ...string) bool {
	return slices.ContainsFunc(states, func(s string) bool { return strings.HasPrefix(g.state, s) })
}

func (g goroutine) onMutex() bool { return g.in("sync.Mutex", "sync.RWMutex") }
func (g goroutine) onIO() bool    { return g.in("IO wait") }

// busy errs towards yes: a state that it does not know may be a passing one.
func (g goroutine) busy() bool {
	return !g.in("chan ", "select", "sleep", "sync.", "synctest.", "IO wait", "coroutine")
}

func (g goroutine) inOnce() bool {
	return g.bubble != 0 && g.busy() && strings.Contains(g.text, "sync.(*Once).doSlow")
}

type frame struct{ function, place string }

// plumbing is the code whose frames tell the reader nothing.
var plumbing = []string{
	"runtime.", "runtime/debug.", "panic", "internal/", "sync.", "sync/atomic.", "testing.", "testing/synctest.", "time.", "net.",
}

func isPlumbing(function string) bool {
	ours := strings.HasPrefix(function, sched.Module+"internal/") && sched.IsHarness(function)
	return ours || slices.ContainsFunc(plumbing, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

// frames returns the calls on the stack, innermost first, without the plumbing.
func (g goroutine) frames() []frame {
	var frames []frame
	lines := strings.Split(g.text, "\n")
	for i := 2; i < len(lines); i++ {
		function, created := strings.CutPrefix(lines[i-1], "created by ")
		if !strings.HasPrefix(lines[i], "\t") || isPlumbing(function) {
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
	// A harness that passes a panic on is at the top of its stack, and must not be taken for its site.
	if rest := slices.DeleteFunc(slices.Clone(frames), frame.inHarness); len(rest) > 0 {
		return rest
	}
	return frames
}

func (f frame) inHarness() bool {
	return sched.IsHarness(f.function) && !strings.Contains(f.place, "_test.go:")
}

// render writes the stacks that have something to say, each different one once.
func render(gs goroutines) string {
	const maxStacks, maxFrames = 6, 10
	var stacks []string
	for _, g := range gs {
		frames := g.frames()
		state := g.state[:max(0, strings.IndexAny(g.state, ",]"))]
		state = strings.TrimSuffix(state, " (durable)")
		if state == "synctest.Run" {
			state = "running" // the scheduler has stopped it
		}
		text := "goroutine [" + state + "]:"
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

var firstPlace = regexp.MustCompile(`[^/\s]+\.go:\d+`)

// Site returns the first file and line in stacks.
func Site(stacks string) string { return firstPlace.FindString(stacks) }

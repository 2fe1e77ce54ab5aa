package sim

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
)

var opNames = map[sched.Op]string{
	sched.OpStart: "its start", sched.OpGo: "what follows a go statement",
	sched.OpSend: "a send", sched.OpReceive: "a receive", sched.OpClose: "a close", sched.OpSelect: "a select",
	sched.OpLock: "Lock", sched.OpRLock: "RLock", sched.OpUnlock: "Unlock", sched.OpUnlocked: "what follows Unlock",
	sched.OpCondWait: "Cond.Wait", sched.OpSignal: "a signal", sched.OpGroupAdd: "WaitGroup.Add or Done", sched.OpGroupWait: "WaitGroup.Wait",
	sched.OpAtomic: "an atomic operation", sched.OpSyncMap: "a use of a sync.Map", sched.OpMapWrite: "the end of a write to a map",
	sched.OpSleep: "Sleep", sched.OpYield: "Gosched", sched.OpClock: "a change to a timer", sched.OpIO: "real input or output",
	sched.OpNet: "a network call",
}

func who(a sched.Actor) string {
	switch {
	case a.Name != "":
		return a.Name
	case a.Number == 0:
		return "the scenario"
	case a.Born.Line > 0:
		return "goroutine " + strconv.Itoa(a.Number) + " (" + where(a.Born) + ")"
	}
	return "goroutine " + strconv.Itoa(a.Number)
}

func where(p sched.Place) string {
	if p.Line == 0 {
		return "a " + p.File
	}
	return path.Base(p.File) + ":" + strconv.Itoa(p.Line)
}

// A Line is one line of the story of a schedule.
type Line struct {
	At               time.Duration
	Who, Where, Text string
	// Forced says that the schedule switched goroutines here.
	Forced bool
}

// The story keeps so many lines of each goroutine's turn, and in all.
const ofTurn, maxLines = 5, 40

// story tells what happened around the pauses of a run.
func story(all []sched.Event) (story []Line) {
	events := slices.DeleteFunc(slices.Clone(all), func(e sched.Event) bool {
		return e.Line == 0 && !forced(e) || e.Act == sched.Does && (e.Op == sched.OpUnlocked || e.Op == sched.OpMapWrite)
	})
	source, paused := sources{}, map[string]bool{}
	for _, e := range events {
		paused[e.File] = paused[e.File] || forced(e)
	}
	for len(events) > 0 && len(story) < maxLines {
		n := 1
		for n < len(events) && events[n].Number == events[0].Number && !forced(events[n-1]) {
			n++
		}
		for _, e := range abridge(events[:n], paused) {
			line := Line{At: time.Duration(e.At - sched.Epoch), Who: who(e.Actor), Text: tell(e, source.line(e.Place)), Forced: forced(e)}
			if e.Line > 0 {
				line.Where = where(e.Place)
			}
			story = append(story, line)
		}
		events = events[n:]
	}
	return story
}

func forced(e sched.Event) bool { return e.Act == sched.Stops || e.Act == sched.Sleeps }

// abridge shortens one goroutine's turn. It keeps the last event of each source line, and
// prefers events in files that have a pause.
func abridge(turn []sched.Event, paused map[string]bool) (kept []sched.Event) {
	for i, e := range turn {
		if i+1 == len(turn) || turn[i+1].Place != e.Place || e.Act == sched.Resumes && turn[i+1].Act == sched.Does {
			kept = append(kept, e)
		}
	}
	for len(kept) > ofTurn {
		between := kept[1 : len(kept)-1]
		drop := 1 + max(0, slices.IndexFunc(between, func(e sched.Event) bool { return !paused[e.File] }))
		kept = slices.Delete(kept, drop, drop+1)
	}
	return kept
}

func tell(e sched.Event, code string) string {
	op := opNames[e.Op]
	switch {
	case e.Line == 0 && forced(e):
		return "is held back"
	case code == "":
		code = op
	}
	switch e.Act {
	case sched.Stops:
		return "stops before " + op + ":  " + code
	case sched.Sleeps:
		return "stops before " + op + ", until the others block and any next timer fires:  " + code
	case sched.Resumes:
		return "goes on:  " + code
	case sched.Blocks:
		return "blocks:  " + code
	}
	return code
}

// sources holds the lines of the files that a story quotes.
type sources map[string][]string

// line returns "" if the source is not on this machine.
func (s sources) line(p sched.Place) string {
	const widest = 80
	if _, read := s[p.File]; !read && p.Line > 0 {
		data, _ := os.ReadFile(p.File)
		s[p.File] = strings.Split(string(data), "\n")
	}
	if p.Line == 0 || p.Line > len(s[p.File]) {
		return ""
	}
	code := []rune(strings.Join(strings.Fields(s[p.File][p.Line-1]), " "))
	if len(code) > widest {
		return string(code[:widest-1]) + "…"
	}
	return string(code)
}

package sim

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
)

// The scheduler sees nothing of a loop with no synchronisation in it, or of the world
// outside the process. Only these are left to a watchdog.
const (
	// loopTime is the CPU time without a step that makes such a loop a spin. Work that
	// is done once, while the target is built or in a sync.Once, gets setUpTime.
	loopTime, hastyTime, setUpTime = 3 * time.Second, 40 * time.Millisecond, 30 * time.Second
	// outsideWait is how long a run may wait for something that is not in its
	// bubble, such as a socket, and syscallWait how long for a system call.
	outsideWait, syscallWait = 2 * time.Second, 10 * time.Second
	watchEvery               = 20 * time.Millisecond
)

// A quietPeriod is a stretch of real time without progress.
type quietPeriod struct {
	progress int64
	began    time.Time
	cpu      time.Duration
}

func newQuietPeriod(progress int64) quietPeriod { return quietPeriod{progress, time.Now(), CPUTime()} }

// watchdog looks at the scheduled run now and then. Most runs end between two checks.
var watchdog struct {
	sync.Mutex
	armed              bool
	world, seen        *World
	first, quietPeriod quietPeriod
	// waited adds up the intervals between checks, so that time in a debugger does not count.
	waited time.Duration
	// once says that the quiet period has been seen to be in a sync.Once.
	once bool
}

func watch(w *World) {
	d := &watchdog
	d.Lock()
	defer d.Unlock()
	d.world = w
	if w != nil && !d.armed {
		d.armed = true
		time.AfterFunc(watchEvery, checkProgress)
	}
}

func checkProgress() {
	d := &watchdog
	d.Lock()
	defer d.Unlock()
	w := d.world
	if d.armed = w != nil; !d.armed {
		d.seen = nil
		return
	}
	time.AfterFunc(watchEvery, checkProgress)
	beats, outside := sched.Pulse()
	now := newQuietPeriod(beats)
	if d.seen != w || w.steps.Load() == 0 || d.once {
		d.first = now
	}
	if d.seen != w || beats != d.quietPeriod.progress {
		d.seen, d.quietPeriod, d.waited, d.once = w, now, 0, false
		w.checkPace(now.cpu - d.first.cpu)
		return
	}
	d.waited += watchEvery
	cpuUsed, waited := (now.cpu-d.quietPeriod.cpu)/Slowdown, d.waited
	spins := !outside && cpuUsed > w.patience(loopTime, d.once)
	if spins && !d.once && slices.ContainsFunc(snapshot(), goroutine.inOnce) {
		d.once, spins = true, false
	}
	switch {
	case spins:
		w.stalled.Store(&Ending{Spinning: true, Spin: &Trouble{}})
	case outside && waited > outsideWait, waited > syscallWait && cpuUsed < waited/50:
		w.stalled.Store(&Ending{Spoiled: true, Stall: &Stall{Lost: waited}})
	default:
		return
	}
	sched.Abandon()
}

func (w *World) patience(usual time.Duration, once bool) time.Duration {
	switch {
	case once || w.steps.Load() == 0:
		return setUpTime
	case w.Hasty:
		return hastyTime
	}
	return usual
}

// checkPace ends the steps of a run that has used far more CPU than its work explains.
func (w *World) checkPace(cpu time.Duration) {
	if w.limit.Load() > 0 && cpu > Slowdown*(5*time.Second+20*w.Work()) {
		w.limit.Store(1)
	}
}

// abandoned describes a run that the watchdog has given up, once it has stopped.
func (w *World) abandoned(left leftovers) Ending {
	end := *w.stalled.Load()
	var busy goroutines
	for _, g := range snapshot() {
		if g.bubble == scheduledBubble && g.busy() {
			busy = append(busy, g)
		}
	}
	// The newest come first, as those that earlier runs left are older.
	slices.SortFunc(busy, func(a, b goroutine) int { return int(b.id - a.id) })
	switch {
	case end.Spin != nil:
		*end.Spin = Trouble{Message: "it loops " + busy.place() + ", and waits for nothing", Stacks: render(busy)}
	case slices.ContainsFunc(left, func(g sched.Goroutine) bool { return g.Outside }):
		end.Stall.Why = left.describe(func(g sched.Goroutine) bool { return g.Outside }) + ", which is outside virtual time"
	default:
		end.Stall.Why, end.Stall.Stacks = "a system call "+busy.place()+" has not returned", render(busy)
	}
	return end
}

// place names the innermost line of the first goroutine.
func (gs goroutines) place() string {
	for _, g := range gs {
		for _, f := range g.frames() {
			return fmt.Sprintf("in %s (%s)", f.function, f.place[strings.LastIndex(f.place, "/")+1:])
		}
	}
	return "outside the target"
}

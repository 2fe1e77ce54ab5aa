package runtime

// One bubble of the process is scheduled. It has a baton, and only the goroutine
// that holds it runs. Every other member is parked as far as Go's own scheduler
// knows, even when it is ready. The bubble is used again for run after run.

import (
	"internal/runtime/atomic"
	"unsafe"
)

//go:linkname batonShared github.com/shakedown/shakedown/internal/sched.link
var batonShared shared

var batonBubble synctestBubble

// baton belongs to the goroutine that holds it, but for the fields under mu.
var baton struct {
	gen          uint32 // counts runs
	root, driver *g
	end          End
	members      []*g
	left         []*g
	births       int

	// The members that are ready: as usual, paused, and not of this run's making.
	fast, slow, background batonQueue
	sleepers               batonQueue
	away                   int // members that wait for input or output
	streak                 int // contended steps since the last hand-over

	// The driver's wait.
	waiting, busy bool
	alarm, slice  int64
	wake          Wake

	mu         mutex
	live, held bool
	inbox      batonQueue // members woken from outside
	mail       atomic.Bool
}

// batonG is the part of a g that is ours.
type batonG struct {
	member int // 1 + its index in baton.members
	gen    uint32
	wait   batonWait
	// background says that it comes from before this run. It runs when no one else
	// can, and is never paused. A resident one stays a member from run to run.
	background, resident bool
	// frozen says that its run ended under it, so that it must never run again.
	frozen bool
	// early says that it was started while packages were being initialised.
	early bool
	// paused says that it stands where the schedule stopped it.
	paused      bool
	op          Op
	rank        uint32
	object      uintptr
	site, born  *batonSite
	number      int
	name        string
	since, mark int64
	process     *Process
	ranges      batonRanges
}

func init() {
	s := &batonShared
	s.now, batonBubble.id = &batonBubble.now, 1<<62
	s.run, s.restart, s.alone, s.wait, s.name = batonRun, batonRestart, batonAlone, batonWaitUntil, batonName
	s.list, s.pulse, s.abandon, s.lingering = batonList, batonPulse, batonAbandon, batonLingering
	s.enter, s.process, s.mapLoops = batonEnter, batonCurrent, batonMapLoops
}

func batonOwns(bubble *synctestBubble) bool { return bubble == &batonBubble }

func batonRun(s Schedule, body func()) End {
	b := &baton
	b.root = getg()
	lock(&b.mu)
	b.live, b.held = true, true
	unlock(&b.mu)
	batonAdoptEarly()
	batonBegin(s)
	systemstack(func() {
		b.driver = newproc1(*(**funcval)(unsafe.Pointer(&body)), b.root, b.root.startpc, true, waitReasonSynctestRun)
	})
	b.driver.bubble = &batonBubble
	batonAddMember(b.driver, &batonHarness)
	b.waiting, b.alarm = true, Epoch
	batonHandOver(waitReasonSynctestRun)

	if raceenabled {
		raceacquireg(b.root, batonBubble.raceaddr())
	}
	batonShared.left = batonList()
	batonCleanUp()
	return b.end
}

// batonBegin readies all that is counted for a run.
func batonBegin(s Schedule) {
	b, sh := &baton, &batonShared
	b.gen++
	b.births, b.busy, b.slice = 0, false, batonSlice
	sh.restless, sh.mark, sh.interrupt, sh.steps, sh.switches = 0, 0, false, 0, 0
	sh.culprit, sh.value = 0, nil
	batonResetOrder(s)
	batonResetClock()
}

// batonAlone reports whether the driver is all that is left of the run.
func batonAlone() bool { return batonShared.members == 1 && batonBubble.timers.wakeTime() == 0 }

// batonRestart begins a new run on the driver of one that is batonAlone. The driver is
// added as batonRun adds it, so that a schedule means the same after either.
func batonRestart(s Schedule) {
	batonRemoveMember(baton.driver)
	batonBegin(s)
	baton.driver.baton = batonG{}
	batonAddMember(baton.driver, &batonHarness)
	if len(baton.members) > 1 {
		batonWaitUntil(Epoch)
	}
}

// batonFinish ends the run, and returns the goroutine that is to hear of it.
func batonFinish(end End) *g {
	b := &baton
	lock(&b.mu)
	live := b.live
	b.live = false
	unlock(&b.mu)
	if !live {
		return nil
	}
	b.end = end
	for _, gp := range b.members {
		gp.baton.frozen = gp.baton.wait == batonRuns
	}
	return b.root
}

// batonQuit ends the run because of the caller, which never runs again.
func batonQuit(end End, value any) {
	gp := getg()
	if !gp.baton.frozen {
		batonShared.culprit, batonShared.value = gp.goid, value
		baton.end = end
		batonPublish(gp)
		gopark(batonQuitOn, nil, waitReasonSynctestRun, traceBlockSynctest, 1)
	}
	batonFreeze()
}

func batonQuitOn(*g, unsafe.Pointer) bool {
	batonDispatch(batonFinish(baton.end))
	return true
}

func batonFreeze() {
	getg().baton.frozen = true
	for {
		gopark(nil, nil, waitReasonSynctestRun, traceBlockForever, 1)
	}
}

// batonCrash is called for what would end the process. In a run it ends only that.
func batonCrash(end End, value any) {
	if gp := getg(); batonOwns(gp.bubble) && batonMayStop(gp) {
		if end == Panicked {
			runningPanicDefers.Add(-1)
		}
		if p := gp.baton.process; end == Panicked && p != nil && p.Ended {
			p.Maimed = true
			goexit1()
		}
		gp.baton.site = batonCaller(OpStart)
		batonQuit(end, value)
	}
}

func batonAbandon() {
	stw := stopTheWorld(stwAllGoroutinesStack)
	var root *g
	if baton.root != nil && readgstatus(baton.root)&^_Gscan == _Gwaiting && baton.root.waitreason == waitReasonSynctestRun {
		root = batonFinish(Abandoned)
	}
	startTheWorld(stw)
	if root != nil {
		goready(root, 0)
	}
}

// batonPulse returns a number that grows while the run gets anywhere, and whether
// it has put the baton down to wait for the outside.
func batonPulse() (int64, bool) {
	return int64(baton.gen)<<40 + batonShared.steps + batonShared.switches + batonShared.mark, !baton.held
}

func batonName(name string) { getg().baton.name = name }

// batonPublish tells the race detector that the driver may see what gp has done.
// Nothing else in a hand-over does, or it would hide every data race.
func batonPublish(gp *g) {
	if raceenabled {
		racereleasemergeg(gp, batonBubble.raceaddr())
	}
}

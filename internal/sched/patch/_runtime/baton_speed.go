package runtime

// A run starts and switches goroutines far more often than a program does. These
// shortcuts leave out work of Go's own that a member does not need. None changes a schedule.

// batonFullSearchEvery is how many hand-overs pass between two of Go's own searches for
// work, which give real timers and goroutines outside the bubble their turn on this thread.
const batonFullSearchEvery = 16

// batonFindRunnable is findRunnable, which need not search if the baton has just been handed over.
func batonFindRunnable() (gp *g, inheritTime, tryWakeP bool) {
	pp := getg().m.p.ptr()
	next := pp.runnext
	handedOver := next != 0 && batonOwns(next.ptr().bubble)
	runtimeWaits := gcBlackenEnabled != 0 || sched.gcwaiting.Load() || pp.runSafePointFn != 0
	if handedOver && !runtimeWaits && batonShared.switches%batonFullSearchEvery != 0 && pp.runnext.cas(next, 0) {
		return next.ptr(), true, false
	}
	return findRunnable()
}

// Most calls into a target outgrow Go's smallest stack, and copying it costs more than the
// call. So goroutines start with batonStack, until a run has batonManyMembers.
const batonStack, batonManyMembers = 8 << 10, 256

// batonStackSize is the size of a new goroutine's stack, and of those that are kept for reuse.
func batonStackSize() uint32 {
	if baton.live && batonShared.members < batonManyMembers {
		return max(startingStackSize, batonStack)
	}
	return startingStackSize
}

// batonUserFunctions caches functions that members have started, and that are not the runtime's.
var batonUserFunctions [61]uintptr

// batonIsSystem is isSystemGoroutine for a new goroutine, which looks up its function's name each time.
func batonIsSystem(gp, parent *g) bool {
	if !batonOwns(parent.bubble) {
		return isSystemGoroutine(gp, false)
	}
	cached := &batonUserFunctions[gp.startpc%uintptr(len(batonUserFunctions))]
	if *cached != gp.startpc && !isSystemGoroutine(gp, false) {
		*cached = gp.startpc
	}
	return *cached != gp.startpc
}

// batonSkipLatencySample keeps gp out of the sample for the runtime's metrics of scheduling
// latency. Sampling reads the real clock, and a member's wait for the baton is no such latency.
func batonSkipLatencySample(gp *g) { gp.tracking, gp.trackingSeq = false, 1 }

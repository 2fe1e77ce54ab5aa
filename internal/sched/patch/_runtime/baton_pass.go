package runtime

import "unsafe"

// A batonWait is the way in which a member has given up the baton.
type batonWait uint8

const (
	batonRuns   batonWait = iota // it is running or ready
	batonBlocks                  // on a channel, a timer, a Cond or a WaitGroup
	batonOnLock                  // on a lock
	batonOnIO                    // for input or output
)

// batonSlice is the steps after which a waiting driver is told of the work done.
const batonSlice = 50_000

// batonOpOf returns the operation that parks for this reason. For any other reason,
// such as the collector's, it returns OpStart, and the goroutine keeps the baton.
func batonOpOf(reason waitReason) Op {
	switch reason {
	case waitReasonChanReceive, waitReasonChanReceiveNilChan:
		return OpReceive
	case waitReasonChanSend, waitReasonChanSendNilChan:
		return OpSend
	case waitReasonSelect, waitReasonSelectNoCases:
		return OpSelect
	case waitReasonSleep:
		return OpSleep
	case waitReasonSyncCondWait:
		return OpCondWait
	case waitReasonSyncWaitGroupWait:
		return OpGroupWait
	case waitReasonSyncMutexLock, waitReasonSyncRWMutexLock:
		return OpLock
	case waitReasonSyncRWMutexRLock:
		return OpRLock
	case waitReasonIOWait:
		return OpIO
	}
	return OpStart
}

func batonWaitOf(reason waitReason) batonWait {
	switch batonOpOf(reason) {
	case OpStart:
		return batonRuns
	case OpLock, OpRLock:
		return batonOnLock
	case OpIO:
		return batonOnIO
	}
	return batonBlocks
}

// batonPark is called as a goroutine is about to park, perhaps with locks held.
func batonPark(reason waitReason) {
	gp := getg()
	me, wait := &gp.baton, batonWaitOf(reason)
	if wait == batonRuns || me.frozen {
		return
	}
	me.op = batonOpOf(reason)
	me.site, me.since, me.mark = batonCaller(me.op), batonBubble.now, batonShared.mark
	batonAddEvent(gp, Blocks)
	batonPublish(gp)
	me.wait, me.gen = wait, baton.gen
	switch {
	case wait == batonOnLock && !me.background:
		batonShared.jammed++
	case wait == batonOnIO:
		if me.background {
			batonRelease(gp)
		} else {
			baton.away++
		}
		// The poller wakes it behind our back, and it may not park at all.
		systemstack(func() { batonPassFrom(gp) })
	}
}

// batonParked reports whether gp, which is parking, is to pass the baton.
func batonParked(gp *g) bool { return gp.baton.wait == batonBlocks || gp.baton.wait == batonOnLock }

// batonUnpark has a goroutine that was away wait for its turn.
func batonUnpark() {
	if getg().baton.wait == batonOnIO {
		gopark(batonRejoin, nil, waitReasonSynctestRun, traceBlockSynctest, 1)
	}
}

func batonRejoin(gp *g, _ unsafe.Pointer) bool { return batonPost(gp) }

// batonReady reports whether it has taken care of waking gp.
//
//go:yeswritebarrierrec
func batonReady(gp *g) bool {
	me := getg()
	if me.bubble == nil && me.m.curg != nil {
		me = me.m.curg
	}
	switch holder := batonOwns(me.bubble) && !me.baton.frozen; {
	case gp.baton.frozen && batonWaitOf(gp.waitreason) != batonRuns:
		return true
	case holder && batonAdopts(gp):
		batonAdopt(gp)
	case !batonParked(gp):
		return false
	case !holder:
		return batonPost(gp)
	}
	batonEnqueue(gp)
	return true
}

// batonPost wakes a member from outside. Between runs it lets it go instead, and
// returns false.
func batonPost(gp *g) bool {
	b := &baton
	lock(&b.mu)
	if !b.live && b.driver == nil || gp.baton.wait == batonOnIO && gp.baton.member == 0 {
		batonRelease(gp)
		unlock(&b.mu)
		return false
	}
	if !b.live && gp.baton.wait == batonOnIO {
		unlock(&b.mu) // its run is ending, and it ends with it
		return true
	}
	b.inbox.pushBack(gp)
	b.mail.Store(true)
	free := b.live && !b.held
	b.held = true
	unlock(&b.mu)
	if free {
		// The caller may hold locks, so timers are left to the goroutine that it wakes.
		batonCollect()
		batonDispatch(batonChoose())
		wakep()
	}
	return true
}

func batonCollect() {
	b := &baton
	lock(&b.mu)
	woken := b.inbox
	b.inbox = batonQueue{}
	b.mail.Store(false)
	unlock(&b.mu)
	for gp := woken.pop(); gp != nil; gp = woken.pop() {
		batonEnqueue(gp)
	}
}

// batonEnqueue queues a goroutine that has become ready.
func batonEnqueue(gp *g) {
	b, me := &baton, &gp.baton
	wait := me.wait
	me.wait = batonRuns
	if me.member == 0 {
		batonAddMember(gp, nil)
	}
	if me.background {
		b.background.pushBack(gp)
		return
	}
	switch wait {
	case batonOnLock:
		batonShared.jammed--
	case batonOnIO:
		b.away--
	}
	b.fast.pushBack(gp)
}

// batonHandOver parks the caller, who has queued itself if it wants to go on.
func batonHandOver(reason waitReason) {
	batonPublish(getg())
	gopark(batonPassOn, nil, reason, traceBlockSynctest, 1)
}

func batonPassOn(*g, unsafe.Pointer) bool {
	batonPass()
	return true
}

// batonPassFrom is batonPass for a goroutine that its thread has not yet dropped.
// Timers must fire on no goroutine's behalf.
func batonPassFrom(gp *g) {
	mp := getg().m
	mp.curg = nil
	batonPass()
	mp.curg = gp
}

// batonPass gives the baton to whoever is next. The thread must then look for work.
//
//go:yeswritebarrierrec
func batonPass() { batonDispatch(batonNext()) }

// batonDispatch runs gp next on this thread, and wakes no other.
func batonDispatch(gp *g) {
	if gp == nil {
		return
	}
	baton.streak = 0
	if gp == baton.driver || gp.baton.born == &batonHarness {
		batonClock.unattended = 0
	}
	batonShared.switches++
	mp := acquirem()
	trace := traceAcquire()
	batonSkipLatencySample(gp)
	casgstatus(gp, _Gwaiting, _Grunnable)
	if trace.ok() {
		trace.GoUnpark(gp, 0)
		traceRelease(trace)
	}
	runqput(mp.p.ptr(), gp, true)
	releasem(mp)
}

// batonNext returns who is to run, moving the clock if no one can. It returns nil
// if it has put the baton down, for whoever wakes a member from outside.
func batonNext() *g {
	b, sh := &baton, &batonShared
	if !b.sleepers.empty() && sh.restless >= sh.spinSteps/2 {
		// Those who do not come to rest may be waiting for a sleeper, which is no spin.
		sh.restless = 0
		batonOversleep()
	}
	if b.busy {
		b.busy = false
		batonFire()
		if b.waiting {
			return batonWakeDriver(Busy)
		}
	}
	for b.live {
		if b.mail.Load() {
			batonCollect()
		}
		if gp := batonChoose(); gp != nil {
			return gp
		}
		outside, stale := batonForeignLocks()
		switch {
		case batonFire():
		case stale:
			return batonFinish(Tainted)
		case outside || b.away > 0:
			if batonPutDown() {
				return nil
			}
		case !b.sleepers.empty():
			batonOversleep()
		case b.waiting && batonBubble.now >= b.alarm:
			return batonWakeDriver(Settled)
		case b.waiting && (sh.interrupt || sh.steps >= b.slice):
			return batonWakeDriver(Early)
		case !batonAdvance():
			return batonFinish(Blocked)
		case batonClock.unattended > batonMaxUnattended:
			return batonFinish(Ticking)
		}
	}
	return nil
}

func batonPutDown() bool {
	lock(&baton.mu)
	down := baton.inbox.empty()
	baton.held = !down
	unlock(&baton.mu)
	return down
}

func batonWakeDriver(why Wake) *g {
	b := &baton
	b.waiting, b.wake, b.slice, batonShared.interrupt = false, why, batonShared.steps+batonSlice, false
	return b.driver
}

// batonWaitUntil is the driver's sleep, and with no time to pass its wait for the others.
func batonWaitUntil(until int64) Wake {
	b, gp := &baton, getg()
	if gp != b.driver || gp.baton.frozen {
		batonFreeze()
	}
	b.wake, batonClock.spare = Settled, batonSpareTicks
	if len(b.members) == 1 && batonNoTimerBy(until) && !b.mail.Load() {
		batonBubble.now = max(batonBubble.now, until)
	} else {
		b.waiting, b.alarm = true, until
		batonHandOver(waitReasonSynctestWait)
	}
	if raceenabled {
		raceacquireg(gp, batonBubble.raceaddr())
	}
	return b.wake
}

// batonSynctestWait is synctest.Wait, for an adapter or a contract that calls it.
func batonSynctestWait() {
	if getg() != baton.driver {
		panic("synctest.Wait is for the goroutine that plays the scenario")
	}
	for batonWaitUntil(batonBubble.now) != Settled {
	}
}

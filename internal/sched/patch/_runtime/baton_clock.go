package runtime

import _ "unsafe" // for go:linkname

const (
	// After batonPatience steps without rest the clock creeps, so that a loop which
	// waits for it sees it move. A run that has needed that once gets it after
	// batonTurn steps. It moves by batonCreep in all before the loop is called a spin.
	batonPatience, batonCreep = 100_000, 20e6
	// batonSpareTicks is how often in one sleep the clock stops for a background
	// timer. Later ones fire when it stops for another reason.
	batonSpareTicks = 4
	// batonMaxUnattended is how often the clock may move while the driver is blocked,
	// and so are the calls that it has started.
	batonMaxUnattended = 100_000
	// batonLast is well short of the overflow in 2262.
	batonLast = Epoch + 230*365*24*3600e9
)

var batonClock struct {
	background        timers
	patience, ties    int64
	spare, unattended int
	// overslept is how far the clock has moved while goroutines stood still.
	overslept int64
	// atStart is the clock while packages are initialised.
	atStart int64
}

func batonResetClock() {
	c := &batonClock
	batonClearTimers()
	batonBubble.now, c.patience, c.ties, c.spare, c.unattended = Epoch, batonPatience, 0, 0, 0
	c.overslept = 0
	// The clock has gone back. Residents wake at once, and so see it.
	for _, gp := range baton.members {
		if gp.baton.resident && gp.baton.wait == batonBlocks {
			batonEachTimer(gp, batonFireAtStart)
		}
	}
}

func batonFireAtStart(t *timer) {
	ts := &batonClock.background
	ts.lock()
	t.lock()
	if t.batonGen != 0 && t.needsAdd() {
		t.when, t.batonGen = Epoch, baton.gen
		t.state |= timerHeaped
		ts.addHeap(t)
	}
	t.unlock()
	ts.unlock()
}

func batonClearTimers() {
	for _, ts := range [...]*timers{&batonBubble.timers, &batonClock.background} {
		if ts.len.Load() == 0 {
			continue
		}
		ts.lock()
		for i, entry := range ts.heap {
			t := entry.timer
			t.lock()
			t.ts, t.state = nil, t.state&^(timerHeaped|timerZombie|timerModified)
			t.unlock()
			ts.heap[i] = timerWhen{}
		}
		ts.heap = ts.heap[:0]
		ts.zombies.Store(0)
		ts.minWhenHeap.Store(0)
		ts.minWhenModified.Store(0)
		ts.unlock()
	}
}

// batonEachTimer calls f for the timers that a blocked goroutine waits for.
func batonEachTimer(gp *g, f func(*timer)) {
	if gp.waitreason == waitReasonSleep && gp.timer != nil {
		f(gp.timer)
	}
	for sg := gp.waiting; sg != nil; sg = sg.waitlink {
		if c := sg.c.get(); c != nil && c.timer != nil {
			f(c.timer)
		}
	}
}

// batonClaim makes a timer that is about to be used run on its user's clock. It may
// come from outside the bubble, or from an earlier run, or be on its way out.
func batonClaim(t *timer) {
	switch inside := batonOwns(getg().bubble); {
	case t.isFake && t.batonGen == 0: // another bubble's
	case inside && t.batonGen != baton.gen:
		batonMoveIn(t)
	case !inside && t.batonGen != 0:
		batonMove(t, batonBubble.now, nanotime(), 0)
	}
}

func batonMoveIn(t *timer) {
	from := int64(Epoch)
	if !t.isFake {
		from = nanotime()
	}
	batonMove(t, from, batonBubble.now, max(baton.gen, 1))
}

func batonMove(t *timer, from, to int64, gen uint32) {
	t.lock()
	ts := t.ts
	if t.state&timerHeaped != 0 && t.state&timerZombie == 0 {
		t.state |= timerModified | timerZombie
		ts.zombies.Add(1)
	}
	t.unlock()
	if ts != nil {
		ts.lock()
		ts.adjust(0, true)
		ts.unlock()
	}
	t.lock()
	if left := t.when - from; t.when > 0 && t.period > 0 {
		t.when = to + min(t.period, maxWhen-to)
	} else if t.when > 0 {
		t.when = to + min(max(left, 0), maxWhen-to)
	}
	t.isFake, t.batonGen = gen != 0, gen
	t.unlock()
}

// batonStamp marks a new timer.
func batonStamp(t *timer) {
	if batonOwns(getg().bubble) {
		t.batonGen, t.batonProcess = baton.gen, getg().baton.process
	}
}

// batonBubbleOf returns the bubble in which a channel's timer fires.
func batonBubbleOf(c *hchan) *synctestBubble {
	if c.timer.batonGen != 0 {
		return &batonBubble
	}
	return c.bubble
}

// batonHeap returns the heap for the caller's timers.
func batonHeap(bubble *synctestBubble) *timers {
	if me := &getg().baton; me.background || me.frozen {
		return &batonClock.background
	}
	return &bubble.timers
}

// batonTie orders timers that are due at the same instant.
func batonTie() uint32 {
	switch gp := getg(); {
	case !batonOwns(gp.bubble):
		return cheaprand()
	case gp.baton.background:
		return 0
	}
	batonClock.ties++
	if batonOrder.Seed == 0 {
		return uint32(batonClock.ties)
	}
	return uint32(batonDraw(&batonTimer, batonForRank, -int(batonClock.ties)))
}

// batonFire runs the timers that are due, and reports whether there were any.
func batonFire() bool {
	_, _, ran := batonClock.background.check(batonBubble.now, &batonBubble)
	if !ran || baton.background.empty() || batonShared.restless > batonClock.patience {
		_, _, more := batonBubble.timers.check(batonBubble.now, &batonBubble)
		ran = ran || more
	}
	return ran
}

func batonNoTimerBy(when int64) bool {
	next := batonBubble.timers.wakeTime()
	return next == 0 || next > when
}

// batonAdvance moves the clock to the next thing that is due, if there is any.
func batonAdvance() bool {
	c, to := &batonClock, int64(batonLast)
	if next := batonBubble.timers.wakeTime(); next != 0 {
		to = min(to, next)
	}
	if baton.waiting {
		to = min(to, baton.alarm)
	} else {
		c.unattended++
	}
	if next := c.background.wakeTime(); next != 0 && next < to && (c.spare > 0 || to == batonLast && c.unattended < 1000) {
		c.spare--
		to = next
	}
	if to == batonLast {
		return false
	}
	if to > batonBubble.now {
		batonBubble.now, batonShared.restless = to, 0
	}
	return true
}

func batonTimerInReach() bool {
	return !batonNoTimerBy(batonBubble.now + min(batonShared.maxDelay-batonClock.overslept, batonLast-batonBubble.now))
}

// batonOversleep fires the next timer while goroutines stand still, and lets them go on.
func batonOversleep() {
	for fired := false; !fired && batonTimerInReach(); fired = batonFire() {
		delay := max(0, batonBubble.timers.wakeTime()-batonBubble.now)
		batonBubble.now += delay
		batonClock.overslept += delay
	}
	baton.slow.pushBackAll(baton.sleepers)
	baton.sleepers = batonQueue{}
}

// batonStep counts a step of the running goroutine.
func batonStep(gp *g) {
	if batonCountStep(gp) {
		batonCheckSpin(gp)
	}
}

// batonCountStep is the part of batonStep that is small enough to be inlined. It reports
// whether batonCheckSpin is due.
func batonCountStep(gp *g) bool {
	batonShared.steps++
	batonShared.restless++
	return batonShared.restless > batonClock.patience || gp.baton.frozen
}

// batonCheckSpin is for goroutines that run on without progress. It moves the clock a little,
// lets the others run, and in the end reports a spin.
func batonCheckSpin(gp *g) {
	sh := &batonShared
	if gp.baton.frozen {
		batonFreeze()
	}
	batonClock.patience = batonTurn
	creep := max(10, batonCreep/max(1, sh.spinSteps-batonPatience))
	if sh.maxDelay > 0 { // here goroutines may be slow, by so much in all
		creep = max(creep, min(10<<min(32*sh.restless/sh.spinSteps, 32), sh.maxDelay-batonClock.overslept))
		batonClock.overslept += min(creep, sh.maxDelay-batonClock.overslept)
	}
	if !baton.sleepers.empty() { // the time that they lose is bounded
		creep = 0
	}
	batonBubble.now += min(creep, batonLast-batonBubble.now)
	if sh.restless%batonTurn != 0 {
		return
	}
	site := batonCaller(OpClock)
	if p := gp.baton.process; p != nil && p.Ended && site.Line > 0 && gp != baton.driver {
		p.Maimed, sh.restless = true, 0
		Goexit()
	}
	if sh.restless >= sh.spinSteps && (site.Line > 0 || sh.restless >= 2*sh.spinSteps) {
		gp.baton.site = site
		batonQuit(Spun, nil)
	}
	// The next step is of another kind, so a loop is not always caught in the harness.
	if site.Line == 0 {
		sh.restless += int64(sh.steps % 3)
		return
	}
	gp.baton.site, baton.busy = site, true
	batonLetOthersRun(gp)
}

// batonRead returns the clock of the caller, if that is not the machine's. While a
// player's packages are initialised it is an hour before every run, so that an epoch
// taken then lies in the past, and by the same amount in every process.
//
//go:nosplit
func batonRead() (now int64, ok bool) {
	gp := getg()
	switch {
	case batonOwns(gp.bubble):
		if batonMayStop(gp) {
			batonStep(gp)
		}
		return batonBubble.now, true
	case batonInitialising:
		batonClock.atStart += 1000
		return Epoch - 3600e9 + batonClock.atStart, true
	}
	return 0, false
}

// batonNanotime and batonTimeNow are what a go:linkname to the runtime's clocks finds.
//
//go:linkname batonNanotime runtime.nanotime
func batonNanotime() int64 {
	if now, ok := batonRead(); ok {
		return now
	}
	return nanotime()
}

//go:linkname batonTimeNow time.now
func batonTimeNow() (sec int64, nsec int32, mono int64) {
	if now, ok := batonRead(); ok {
		return now / 1e9, int32(now % 1e9), now
	}
	return time_now()
}

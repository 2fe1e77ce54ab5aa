package runtime

import "unsafe"

const (
	// batonMaxPauses and batonMaxEvents bound what a run records.
	batonMaxPauses, batonMaxEvents = 4096, 4096
	// batonMaxSleeps bounds the pauses that let a timer fire. Bugs need few, and
	// with many nothing that has a timeout would ever get done.
	batonMaxSleeps = 3
	// batonTurn is the steps after which a goroutine lets the others have a turn.
	batonTurn = 2000
	// batonWindow is how many of the ready goroutines a priority is compared with.
	batonWindow = 8
)

// batonOrder is the schedule of this run, and how far it has got.
var batonOrder struct {
	Schedule
	// decides says that any goroutine may be paused, and sleepy that one may sleep.
	// starves says that one may even if no timer is in reach.
	decides, sleepy, starves bool
	// One site in rarity is favoured, and one visit in every acts there.
	rarity, every uint64
	lowest        uint32
	sleeps        int
	// tracedMark is the driver's mark at the last pause, plus one.
	tracedMark int64
}

func batonMix(z uint64) uint64 {
	z += 0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// batonDraw returns the nth random number of one kind at a site. A stream would
// shift when the first play in a process does its one-time set-up, and this does not.
func batonDraw(site *batonSite, kind uint64, n int) uint64 {
	return batonMix(batonMix(batonOrder.Seed+kind) ^ site.key + uint64(n))
}

// The kinds of random number.
const (
	batonForValue = iota
	batonForRank
	batonForVisit
	batonForSite
	batonForSleep
	batonForWake
)

func batonResetOrder(s Schedule) {
	o, sh := &batonOrder, &batonShared
	knobs := batonMix(s.Seed)
	o.Schedule, o.lowest, o.sleeps, o.tracedMark = s, 1<<30, 0, 0
	o.rarity, o.every = 3<<(knobs%4), 1+knobs>>8%3
	o.decides = s.Strategy != Listed || len(s.Pauses) > 0
	o.sleepy = sh.maxDelay > 0 && o.decides && (s.Strategy == Listed || knobs>>16%2 == 0)
	o.starves = knobs>>17%2 == 0
	sh.pauses, sh.overflow, sh.events = sh.pauses[:0], false, nil
	for _, p := range s.Pauses {
		site := batonSiteAt(p.Place).fresh()
		site.listed = append(site.listed, p)
	}
}

// batonMayStop reports whether gp is an ordinary goroutine in an ordinary state.
//
//go:nosplit
func batonMayStop(gp *g) bool {
	mp := gp.m
	return mp.curg == gp && mp.locks == 0 && mp.mallocing == 0 && mp.preemptoff == ""
}

// batonPoint is called before each operation that another goroutine can observe.
//
//go:linkname batonPoint
//go:noinline
func batonPoint(op Op, object uintptr) {
	gp := getg()
	if !batonOwns(gp.bubble) || !batonMayStop(gp) {
		return
	}
	if m := &firstmoduledata; op == OpAtomic && object-m.covctrs < m.ecovctrs-m.covctrs {
		return // it is a counter of -cover
	}
	b, me := &baton, &gp.baton
	if op != OpMapWrite && batonCountStep(gp) { // a loop that fills a map is work, not a wait
		batonCheckSpin(gp)
	}
	me.op = op
	if batonContended() {
		b.streak++
	} else if !batonOrder.sleepy && !batonShared.trace {
		return
	}
	if b.streak >= batonTurn || batonOrder.decides && !me.background {
		// Most points are in the harness, so the walk up the stack starts as late as it can.
		if site := batonCallerOf(unsafe.Pointer(getfp()), op); site.Line > 0 {
			batonDecide(gp, site, object)
		}
	}
}

func batonContended() bool { return baton.fast.size+baton.slow.size+baton.background.size > 0 }

// batonDecide pauses gp at a line of the target, if the schedule says so.
func batonDecide(gp *g, site *batonSite, object uintptr) {
	b, me, o := &baton, &gp.baton, &batonOrder
	rivals := b.fast.size+b.slow.size > 0
	if me.frozen || me.op == OpMapWrite && site.std {
		return
	}
	me.site, me.object = site, object
	if o.Strategy == POS && rivals {
		me.rank = batonRank(site)
	}
	switch {
	case b.streak >= batonTurn:
		batonLetOthersRun(gp)
	case o.sleepy && batonSleeps(gp, rivals):
		b.sleepers.pushBack(gp)
		batonHandOver(waitReasonSynctestRun)
	case rivals && batonPauses(gp, false):
		b.slow.pushBack(gp)
		batonHandOver(waitReasonSynctestRun)
	default:
		batonAddEvent(gp, Does)
	}
	if o.Strategy == POS && object != 0 {
		batonEachRival(func(rival *batonG) {
			if rival.object == object {
				rival.rank = batonRank(site)
			}
		})
	}
}

// batonLetOthersRun lets everyone else run first, as a loop that waits for them needs.
func batonLetOthersRun(gp *g) {
	b := &baton
	batonOrder.lowest--
	gp.baton.rank = batonOrder.lowest
	if batonOrder.Strategy == POS {
		gp.baton.rank = 0
	}
	if gp.baton.background || !b.background.empty() && b.fast.size+b.slow.size == 0 {
		b.background.pushBack(gp)
	} else {
		b.slow.pushBack(gp)
	}
	batonHandOver(waitReasonSynctestRun)
}

// batonYield is runtime.Gosched. It reports whether the caller is in the bubble.
//
//go:yeswritebarrierrec
func batonYield() bool {
	b, gp := &baton, getg()
	if !batonOwns(gp.bubble) || !batonMayStop(gp) {
		return false
	}
	batonStep(gp)
	waits := !batonContended() && !b.sleepers.empty()
	if sh := &batonShared; waits { // there is only a sleeper to yield to, so its time is up
		sh.restless = max(sh.restless, sh.spinSteps/2)
	}
	if waits || batonContended() || b.mail.Load() {
		gp.baton.op, gp.baton.site = OpYield, batonCaller(OpYield)
		batonAddEvent(gp, Does)
		batonLetOthersRun(gp)
	} else if batonOrder.sleepy {
		batonPoint(OpYield, 0)
	}
	return true
}

// batonChoose returns the first ready goroutine that the schedule does not pause.
func batonChoose() *g {
	b := &baton
	for tries := b.fast.size + b.slow.size; tries > 0; tries-- {
		gp := b.fast.pop()
		if gp == nil {
			gp = b.slow.pop()
		}
		if batonOrder.decides && tries > 1 && gp != b.driver && batonPauses(gp, !gp.baton.paused) {
			b.slow.pushBack(gp)
			continue
		}
		if gp.baton.paused {
			gp.baton.paused, batonOrder.tracedMark = false, batonShared.mark+1
			batonAddEvent(gp, Resumes)
		}
		return gp
	}
	return b.background.pop()
}

// batonPauses counts a visit of gp to its site, and decides whether it stops there.
// Waking from a wait is an event of its own, whatever was decided on the way into it.
func batonPauses(gp *g, waking bool) (pause bool) {
	me, o := &gp.baton, &batonOrder
	site := me.site.fresh()
	site.visits++
	switch o.Strategy {
	case Listed:
		pause = site.lists(site.visits, false)
	case Sites:
		visit := batonDraw(site, batonForVisit, site.visits)
		switch {
		case me.paused:
			pause = visit%4 == 0
		case waking:
			pause = batonDraw(site, batonForWake, 0)%3 == 0 && visit%o.every == 0
		default:
			pause = batonFavours(site, me.op, batonForSite) && visit%o.every == 0
		}
	case PCT:
		if !me.paused && batonDraw(site, batonForVisit, site.visits)%(2*o.rarity*o.every) == 0 {
			o.lowest--
			me.rank = o.lowest
		}
		fallthrough
	case POS:
		if waking && o.Strategy == POS {
			me.rank = batonRank(site)
		}
		batonEachRival(func(rival *batonG) { pause = pause || rival.rank > me.rank })
	}
	if pause {
		batonRecord(gp, Pause{site.Place, site.visits, false}, Stops)
	}
	return pause
}

// batonSleeps decides whether gp stands still until the others have blocked, however
// many turns that takes, and the next timer in reach has fired.
func batonSleeps(gp *g, rivals bool) (sleep bool) {
	o, site := &batonOrder, gp.baton.site.fresh()
	timed := batonTimerInReach()
	if o.sleeps == batonMaxSleeps || !timed && !rivals {
		return false
	}
	site.sleepVisits++
	if o.Strategy == Listed {
		sleep = site.lists(site.sleepVisits, true)
	} else if timed || o.starves {
		sleep = batonFavours(site, gp.baton.op, batonForSleep) && batonDraw(site, batonForSleep, site.sleepVisits)%o.every == 0
	}
	if sleep {
		o.sleeps++
		batonRecord(gp, Pause{site.Place, site.sleepVisits, true}, Sleeps)
	}
	return sleep
}

// batonFavours reports whether this run has picked the site. Bugs are seldom in the
// standard library, and a map is seldom written without its lock.
func batonFavours(site *batonSite, op Op, kind uint64) bool {
	rarity := batonOrder.rarity
	if site.std || op == OpMapWrite {
		rarity *= 4
	}
	return batonDraw(site, kind, 0)%rarity == 0
}

func batonRecord(gp *g, p Pause, act Act) {
	sh := &batonShared
	if sh.overflow = len(sh.pauses) == batonMaxPauses; !sh.overflow {
		sh.pauses = append(sh.pauses, p)
	}
	gp.baton.paused, batonOrder.tracedMark = true, sh.mark+1
	batonAddEvent(gp, act)
}

// batonAddEvent adds to the story of a traced run, from a pause to the end of its step.
func batonAddEvent(gp *g, act Act) {
	sh, me := &batonShared, &gp.baton
	if sh.trace && batonOrder.tracedMark == sh.mark+1 && !me.background && len(sh.events) < batonMaxEvents {
		sh.events = append(sh.events, Event{batonActor(gp), me.site.Place, act, me.op, batonBubble.now})
	}
}

func batonEachRival(f func(*batonG)) {
	n := batonWindow
	for _, q := range [...]*batonQueue{&baton.fast, &baton.slow} {
		for gp := q.head.ptr(); gp != nil && n > 0; gp, n = gp.batonLink.ptr(), n-1 {
			f(&gp.baton)
		}
	}
}

func batonRank(site *batonSite) uint32 {
	site.fresh().ranks++
	return uint32(batonDraw(site, batonForRank, site.ranks)) | 1<<31
}

func batonFirstRank(site *batonSite) uint32 {
	if batonOrder.Strategy < POS {
		return 0
	}
	return batonRank(site)
}

// batonValue is the runtime's random number, for math/rand and the order of a map.
//
//go:yeswritebarrierrec
func batonValue() uint64 { return batonCaller(OpStart).value() }

// batonSelect is called before a select. It returns the seed of the order of its
// cases, or 0 outside the bubble.
func batonSelect() uint64 {
	if gp := getg(); !batonOwns(gp.bubble) || !batonMayStop(gp) {
		return 0
	}
	batonPoint(OpSelect, 0)
	return batonValue() | 1
}

func batonShuffle(seed uint64, n int) uint32 {
	if seed == 0 {
		return cheaprandn(uint32(n))
	}
	return uint32(batonMix(seed+uint64(n)) >> 32 * uint64(n) >> 32)
}

// batonGeneration numbers the caller's run, and is 0 outside the bubble.
//
//go:linkname batonGeneration
func batonGeneration() uint32 {
	if gp := getg(); batonOwns(gp.bubble) && !gp.baton.frozen {
		return baton.gen
	}
	return 0
}

package runtime

import "internal/stringslite"

// batonPlayer says that the process exists to play scenarios. Its own goroutines
// and its clock at start-up may then be made part of the bubble.
var batonPlayer, batonInitialising bool

// batonEarly counts the goroutines from start-up that may still be outside.
var batonEarly int

func batonStartInit() {
	batonPlayer = gogetenv("SHAKEDOWN_PLAYER") != ""
	batonInitialising = batonPlayer
}

// batonSpawn is the go statement. It reports whether it has started fn.
func batonSpawn(fn *funcval, parent *g, pc uintptr) bool {
	if !batonOwns(parent.bubble) {
		return false
	}
	site, process := &batonTimer, batonFiring
	if parent == parent.m.curg {
		process = parent.baton.process
		site = batonCaller(OpGo)
		if parent.baton.frozen {
			batonFreeze()
		}
	}
	systemstack(func() {
		gp := newproc1(fn, parent, pc, true, waitReasonSynctestRun)
		if gp.bubble == nil { // one of the runtime's own
			ready(gp, 0, true)
			return
		}
		gp.baton.background, gp.baton.process = parent.baton.background, process
		batonAddMember(gp, site)
		batonEnqueue(gp)
	})
	batonPoint(OpGo, 0)
	return true
}

// batonBorn notes a goroutine that a package starts as it is initialised.
func batonBorn(gp *g) {
	if batonInitialising && !batonIsStd(batonFileOf(gp.gopc)) {
		gp.baton.early = true
		batonEarly++
	}
}

func batonCoroutine(gp *g) {
	if batonOwns(gp.bubble) {
		gp.baton.background, gp.baton.process = getg().baton.background, getg().baton.process
		batonAddMember(gp, batonCaller(OpGo))
	}
}

func batonAddMember(gp *g, born *batonSite) {
	b, me := &baton, &gp.baton
	b.members = append(b.members, gp)
	me.member, me.gen = len(b.members), b.gen
	if me.born == nil {
		me.born, me.site = born, born
	}
	if !me.background {
		batonShared.members++
		me.number, me.rank = b.births, batonFirstRank(born)
		b.births++
	}
}

func batonRemoveMember(gp *g) {
	b, me := &baton, &gp.baton
	if me.member == 0 {
		return
	}
	last := len(b.members) - 1
	b.members[me.member-1], b.members[last].baton.member = b.members[last], me.member
	b.members[last], b.members, me.member = nil, b.members[:last], 0
	if !me.background {
		batonShared.members--
	}
}

// batonExit passes the baton on as its holder ends.
func batonExit(gp *g) {
	if !batonOwns(gp.bubble) || gp.baton.frozen {
		return
	}
	batonRemoveMember(gp)
	if gp == baton.driver {
		batonDispatch(batonFinish(Returned))
	} else {
		batonPassFrom(gp)
	}
}

// batonForget clears a g that is to be used again.
func batonForget(gp *g) {
	if !gp.baton.frozen {
		batonRemoveMember(gp)
	}
	gp.baton = batonG{}
}

// batonCleanUp clears up after a run. A goroutine that the run left stays a member only if
// it may belong to the process: it is the first that its go statement has left. Once that
// statement leaves a goroutine in a second run, both are taken to belong to their scenarios.
func batonCleanUp() {
	b := &baton
	b.left = b.left[:0]
	for _, gp := range b.members {
		if me := &gp.baton; !me.background {
			b.left = append(b.left, gp)
			if me.born.left == 0 {
				me.born.left = b.gen
			}
			me.born.recurs = me.born.recurs || me.born.left != b.gen
			me.resident = b.end == Returned && me.born.Line > 0
		}
	}
	lock(&b.mu)
	for i := len(b.members) - 1; i >= 0; i-- {
		gp := b.members[i]
		batonRemoveMember(gp)
		me := &gp.baton
		me.background, me.paused = true, false
		if me.resident = me.resident && !me.frozen && !me.born.recurs && me.wait == batonBlocks; me.resident {
			batonAddMember(gp, nil)
		}
	}
	woken := b.inbox
	b.inbox = batonQueue{}
	b.mail.Store(false)
	for gp := woken.head.ptr(); gp != nil; gp = gp.batonLink.ptr() {
		batonRelease(gp)
	}
	b.driver = nil
	unlock(&b.mu)
	b.fast, b.slow, b.background, b.sleepers = batonQueue{}, batonQueue{}, batonQueue{}, batonQueue{}
	b.waiting, b.away, batonShared.jammed = false, 0, 0
	batonClearTimers()
	for gp := woken.pop(); gp != nil; gp = woken.pop() {
		goready(gp, 0)
	}
}

// batonRelease lets a goroutine out of the bubble. Between runs it needs baton.mu.
func batonRelease(gp *g) {
	batonRemoveMember(gp)
	gp.bubble, gp.baton = nil, batonG{}
}

// batonLingering counts what the last run left that nothing has woken since.
func batonLingering() (n int) {
	lock(&baton.mu)
	for _, gp := range baton.left {
		if batonOwns(gp.bubble) {
			n++
		}
	}
	unlock(&baton.mu)
	return n
}

// batonAdopts reports whether a goroutine that is woken from the bubble joins it:
// it serves the target, and the run cannot be called settled while it works.
func batonAdopts(gp *g) bool {
	return batonPlayer && gp.bubble == nil && batonWaitOf(gp.waitreason) == batonBlocks && !isSystemGoroutine(gp, true)
}

func batonAdopt(gp *g) {
	gp.bubble = &batonBubble
	gp.baton = batonG{background: true, resident: true, wait: batonBlocks}
	batonAddMember(gp, &batonProcess)
}

// batonAdoptEarly brings in the goroutines that packages started for themselves,
// such as one that keeps a coarse clock.
func batonAdoptEarly() {
	if batonEarly == 0 {
		return
	}
	batonEarly = 0
	stw := stopTheWorld(stwAllGoroutinesStack)
	forEachGRace(func(gp *g) {
		switch status := readgstatus(gp) &^ _Gscan; {
		case !gp.baton.early || batonIsHarness(funcname(findfunc(gp.gopc)), ""):
		case status == _Gwaiting && batonAdopts(gp):
			batonAdopt(gp)
			batonEachTimer(gp, batonMoveIn)
		case status == _Grunnable && baton.gen < 100:
			batonEarly++ // it may have settled by the next run
		}
	})
	startTheWorld(stw)
}

func batonIsHarness(function, file string) bool {
	for _, prefix := range batonShared.quiet {
		if stringslite.HasPrefix(function, prefix) {
			return !stringslite.HasSuffix(file, "_test.go")
		}
	}
	return false
}

func batonActor(gp *g) Actor { return Actor{gp.baton.number, gp.baton.name, gp.baton.born.Place} }

// batonList describes the run's own goroutines.
func batonList() (list []Goroutine) {
	for _, gp := range baton.members {
		me := &gp.baton
		if me.background {
			continue
		}
		one := Goroutine{
			Actor: batonActor(gp), ID: gp.goid, Place: me.site.Place, Op: me.op, Since: me.since, Mark: me.mark,
			Blocked: me.wait != batonRuns, Driver: gp == baton.driver, Outside: me.wait == batonOnIO,
		}
		switch me.wait {
		case batonBlocks:
			batonEachTimer(gp, func(t *timer) { one.Timed = one.Timed || t.when > 0 })
		case batonOnLock:
			batonEachHolder(gp, func(h *batonHold) { one.Holders = append(one.Holders, Holder{h.goid, h.site.Place}) })
			one.Outside = one.Holders == nil
		}
		list = append(list, one)
	}
	return list
}

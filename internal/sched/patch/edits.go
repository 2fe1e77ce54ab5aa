package main

// An edit replaces text in one of Go's files. It adds no line, so that stacks and
// debuggers still agree with the installed source, and no import.
type edit struct {
	// after is text that comes before old, such as the start of its function.
	after string
	// In new, @ stands for old.
	old, new string
	// all replaces every occurrence, and not just the first.
	all bool
	// release, if set, is the only one that needs the edit.
	release string
}

// first adds statements at the start of a function.
func first(function, statements string) edit {
	return edit{after: "\nfunc " + function, old: "{\n", new: "{ " + statements + "\n"}
}

func within(function, old, with string) edit {
	return edit{after: "\nfunc " + function, old: old, new: with}
}

func all(old, with string) edit { return edit{old: old, new: with, all: true} }

func point(op, object string) string {
	return "batonPoint(" + op + ", uintptr(unsafe.Pointer(" + object + ")));"
}

const (
	notOurs = "if batonOwns(bubble) { return };"
	// ownYield is Gosched for the runtime's own needs, which keeps the baton.
	ownYield = "mcall(gosched_m)"
	mapWrite = "m.writing ^= 1 // toggle"
	// The order of a map must not depend on the process.
	fixedSeed, fixedKey = "0x2545f491", "(0x9e3779b97f4a7c15 * uint64(i+1))"
)

// edits holds the changes to each package, by file.
var edits = map[string]map[string][]edit{
	"runtime": {
		"runtime2.go": {{after: "\ntype g struct", old: "*synctestBubble", new: "@; baton batonG; batonLink guintptr"}},
		"proc.go": {
			within("main(", "gcenable()", "@; batonStartInit()"),
			within("main(", "fn := main_main", "batonInitialising, batonInitialised = false, true; @"),
			first("Gosched(", "if batonYield() { return };"),
			first("gopark(", "if batonOwns(getg().bubble) { batonPark(reason) };"),
			within("gopark(", "mcall(park_m)", "@; batonUnpark()"),
			first("ready(", "if batonReady(gp) { return };"),
			first("park_m(", "passes := batonParked(gp);"),
			within("park_m(", "\tschedule()", "\tif passes { batonPass() }; schedule()"),
			first("goexit0(", "batonExit(gp);"),
			first("gdestroy(", "batonForget(gp);"),
			within("gdestroy(", "isSystemGoroutine(gp, false)", "!batonOwns(gp.bubble) && @"),
			within("newproc1(", "isSystemGoroutine(newg, false)", "batonIsSystem(newg, callergp)"),
			within("casgstatus(", "gp.bubble != nil", "@ && !batonOwns(gp.bubble)"),
			within("schedule(", ":= findRunnable()", ":= batonFindRunnable()"),
			within("gfput(", "uintptr(startingStackSize)", "uintptr(batonStackSize())"),
			within("gfget(", "uintptr(startingStackSize)", "uintptr(batonStackSize())"),
			within("gfget(", "stackalloc(startingStackSize)", "stackalloc(batonStackSize())"),
			within("newproc(", "pc := sys.GetCallerPC()", "@; if batonSpawn(fn, gp, pc) { return }"),
			within("newproc(", "pp := getg().m.p.ptr()", "batonBorn(newg); @"),
			within("exitsyscall(", "\tGosched()", "\t"+ownYield),
			first("internal_sync_runtime_canSpin(", "if batonOwns(getg().bubble) { return false };"),
		},
		"map.go":  {within("mapIterNext(", "it.Next()", "@; batonRangeMoved(it)")},
		"mgc.go":  {all("Gosched()", ownYield)},
		"coro.go": {within("newcoro(", "gp.coroarg = c", "batonCoroutine(gp); @")},
		"synctest.go": {
			first("(bubble *synctestBubble) changegstatus(", notOurs),
			first("(bubble *synctestBubble) incActive(", notOurs),
			first("(bubble *synctestBubble) decActive(", notOurs),
			first("synctestWait(", "if batonOwns(getg().bubble) { batonSynctestWait(); return };"),
			first("synctest_associate(", "if batonOwns(getg().bubble) { return bubbleAssocUnbubbled };"),
		},
		"chan.go": {
			{after: "\ntype hchan struct", old: "elemsize uint16", new: "@; batonEarly bool"},
			within("makechan(", "c.dataqsiz = uint(size)", "@; c.batonEarly = !batonInitialised"),
			within("makechan(", "b != nil", "@ && !batonOwns(b)"),
			first("chansend(", point("OpSend", "c")),
			first("chanrecv(", point("OpReceive", "c")),
			first("closechan(", point("OpClose", "c")+" if batonClosedByAnother(c) { return };"),
		},
		"select.go": {
			first("selectgo(", "seed := batonSelect();"),
			within("selectgo(", "cheaprandn(uint32(norder + 1))", "batonShuffle(seed, norder + 1)"),
			within("selectgo(", "gp.bubble != nil && allSynctest", "@ && !batonOwns(gp.bubble)"),
		},
		"sema.go": {
			all("s.g.bubble != nil &&", "@ !batonOwns(s.g.bubble) &&"),
			// It waits for another goroutine's input or output, which needs the baton to end.
			first("poll_runtime_Semacquire(", "if batonOwns(getg().bubble) { semacquire1(addr, false, 0, 0, waitReasonIOWait); return };"),
			first("internal_sync_nanotime(", "if batonOwns(getg().bubble) { return batonBubble.now };"),
		},
		"panic.go": {
			within("gopanic(", "preprintpanics(&p)", "batonCrash(Panicked, e); @"),
			first("sync_fatal(", "batonCrash(Fatal, s);"),
			first("internal_sync_fatal(", "batonCrash(Fatal, s);"),
			first("maps_fatal(", "batonCrash(Fatal, s);"),
		},
		"rand.go": {
			first("rand(", "if gp := getg(); batonOwns(gp.bubble) && batonMayStop(gp) && !gp.baton.frozen { return batonValue() };"),
		},
		"alg.go": {{old: "bootstrapRand()", new: fixedKey, all: true, release: "go1.26"}},
		"time.go": {
			{after: "\ntype timer struct", old: "mu mutex", new: "@; batonGen uint32; batonProcess *Process"},
			first("(t *timer) unlockAndRun(", "if t.batonGen != 0 { batonFiring = t.batonProcess };"),
			first("time_runtimeNow(", "if batonInitialising || batonOwns(getg().bubble) { return batonTimeNow() };"),
			first("time_runtimeIsBubbled(", "if batonInitialising { return true };"),
			first("timeSleep(", "batonPoint(OpSleep, 0);"),
			within("timeSleep(", "t.isFake = true", "@; batonStamp(t)"),
			within("timeSleep(", "var now int64", "batonClaim(t); @"),
			within("newTimer(", "t.isFake = true", "@; batonStamp(&t.timer)"),
			within("stopTimer(", "if t.isFake &&", "batonPoint(OpClock, 0); @ t.batonGen == 0 &&"),
			first("resetTimer(", "batonPoint(OpClock, 0); batonClaim(&t.timer);"),
			within("(t *timer) maybeAdd(", "&bubble.timers", "batonHeap(bubble)"),
			within("(t *timer) maybeAdd(", "cheaprand()", "batonTie()"),
			all("\tif wake {", "\tif wake && t.batonGen == 0 {"),
			within("(t *timer) maybeRunChan(", "if t.isFake &&", "batonClaim(t); @ t.batonGen == 0 &&"),
			within("(t *timer) maybeRunChan(", "(now, c.bubble)", "(now, batonBubbleOf(c))"),
			within("blockTimerChan(", "if t.isFake &&", "@ t.batonGen == 0 &&"),
		},
		"time_nofake.go":       {all("//go:linkname nanotime\n", "//go:linkname nanotime runtime.realNanotime\n")},
		"timeasm.go":           {realNow},
		"timestub.go":          {realNow},
		"time_linux_amd64.s":   {realNowInAssembly},
		"time_windows_amd64.s": {realNowInAssembly},
		"time_windows_arm64.s": {realNowInAssembly},
	},
	"internal/runtime/maps": {
		"map.go":             {all("uintptr(rand())", fixedSeed), pauseInMapWrite},
		"table.go":           {within("(it *Iter) Init(", "it.dirOffset = rand()", "@; it.batonNumber()")},
		"runtime_alg.go":     {all("bootstrapRand()", fixedKey)},
		"runtime.go":         {pauseInMapWrite},
		"runtime_fast32.go":  {pauseInMapWrite},
		"runtime_fast64.go":  {pauseInMapWrite},
		"runtime_faststr.go": {pauseInMapWrite},
	},
	"sync/atomic": {
		"value.go": {all("\n\tvp := (*efaceWords)(unsafe.Pointer(v))", "\n\t"+point("OpAtomic", "v")+" vp := (*efaceWords)(unsafe.Pointer(v))")},
	},
	// Without intrinsics, a package into which this is inlined would reach its panic.
	"crypto/internal/constanttime": {
		"constant_time.go": {first("boolToUint8(", "if b { return 1 }; return 0;")},
	},
	"internal/sync": {
		"hashtriemap.go": {all("uintptr(runtime_rand())", fixedSeed)},
	},
	"sync": {
		"mutex.go": {
			within("(m *Mutex) Lock(", "m.mu.Lock()", "m.point(OpLock); @; m.locked()"),
			within("(m *Mutex) TryLock(", "m.mu.TryLock()", "m.point(OpLock) && @ && m.locked()"),
			within("(m *Mutex) Unlock(", "m.mu.Unlock()", "m.point(OpUnlock); @; m.unlocked()"),
		},
		"rwmutex.go": {
			first("(rw *RWMutex) RLock(", point("OpRLock", "rw")+" defer batonLocked(unsafe.Pointer(rw), true);"),
			first("(rw *RWMutex) TryRLock(", point("OpRLock", "rw")),
			within("(rw *RWMutex) TryRLock(", "return true", "batonLocked(unsafe.Pointer(rw), true); @"),
			first("(rw *RWMutex) RUnlock(", point("OpUnlock", "rw")+" defer batonUnlocked(unsafe.Pointer(rw), true);"),
		},
		"cond.go": {
			first("(c *Cond) Wait(", point("OpCondWait", "c")),
			first("(c *Cond) Signal(", point("OpSignal", "c")),
			first("(c *Cond) Broadcast(", point("OpSignal", "c")),
		},
		"waitgroup.go": {
			first("(wg *WaitGroup) Add(", point("OpGroupAdd", "wg")),
			first("(wg *WaitGroup) Wait(", point("OpGroupWait", "wg")),
		},
		"map.go": {all(") {\n\treturn m.m.", ") { m.point()\n\treturn m.m."), all(") {\n\tm.m.", ") { m.point()\n\tm.m.")},
		"pool.go": {
			{after: "\ntype Pool struct", old: "New func() any", new: "@; run runPool"},
			first("(p *Pool) Put(", "if p.putForRun(x) { return };"),
			first("(p *Pool) Get(", "if x, ok := p.getForRun(); ok { return x };"),
		},
	},
}

var (
	pauseInMapWrite   = all(mapWrite, "m.writing ^= 1; batonPoint(OpMapWrite, uintptr(unsafe.Pointer(m))) // toggle")
	realNow           = all("//go:linkname time_now time.now", "//go:linkname time_now runtime.realNow")
	realNowInAssembly = all("TEXT time·now", "TEXT runtime·realNow")
)

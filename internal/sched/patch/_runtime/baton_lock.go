package runtime

import "unsafe"

// A batonHold is a sync.Mutex or sync.RWMutex that a member has taken.
type batonHold struct {
	lock unsafe.Pointer
	read bool
	goid uint64
	gen  uint32
	site *batonSite
}

// batonHolds also keeps the last few hundred that earlier runs left held.
var batonHolds []batonHold

const batonMaxHolds = 1 << 16

//go:linkname batonLocked
func batonLocked(lock unsafe.Pointer, read bool) {
	gp := getg()
	if !batonOwns(gp.bubble) || gp.baton.frozen {
		return
	}
	site := &batonHarness
	if batonShared.trace {
		site = batonCaller(OpLock)
	}
	if len(batonHolds) == batonMaxHolds {
		batonHolds = batonHolds[batonMaxHolds/2:]
	}
	batonHolds = append(batonHolds, batonHold{lock, read, gp.goid, baton.gen, site})
}

// batonUnlocked forgets the caller's hold, or else another's: any goroutine may unlock.
//
//go:linkname batonUnlocked
func batonUnlocked(lock unsafe.Pointer, read bool) {
	gp := getg()
	if !batonOwns(gp.bubble) || gp.baton.frozen {
		return
	}
	last, found := len(batonHolds)-1, -1
	for i := last; i >= 0; i-- {
		if h := &batonHolds[i]; h.lock == lock && h.read == read {
			found = i
			if !read || h.goid == gp.goid {
				break
			}
		}
	}
	if found >= 0 {
		if found < last {
			batonHolds[found] = batonHolds[last]
		}
		batonHolds[last].lock = nil
		batonHolds = batonHolds[:last]
	}
	batonPoint(OpUnlocked, uintptr(lock))
}

// batonEachHolder calls f for those who hold the lock that gp waits for. It finds
// the lock from the semaphore inside it.
func batonEachHolder(gp *g, f func(*batonHold)) {
	if gp.waiting == nil {
		return
	}
	lock, read := gp.waiting.elem.uintptr()-4, false
	switch gp.waitreason {
	case waitReasonSyncRWMutexLock:
		lock, read = lock-4, true
	case waitReasonSyncRWMutexRLock:
		lock -= 8
	}
	for i := range batonHolds {
		if h := &batonHolds[i]; uintptr(h.lock) == lock && h.read == read {
			f(h)
		}
	}
}

// batonForeignLocks reports whether a member waits for a lock that is held outside
// the bubble, or by what an earlier run left.
func batonForeignLocks() (outside, stale bool) {
	if batonShared.jammed == 0 {
		return false, false
	}
	for _, gp := range baton.members {
		if gp.baton.wait != batonOnLock || gp.baton.background {
			continue
		}
		held := false
		batonEachHolder(gp, func(h *batonHold) { held, stale = true, stale || h.gen != baton.gen && !batonIsMember(h.goid) })
		outside = outside || !held
	}
	return outside, stale
}

func batonIsMember(goid uint64) bool {
	for _, gp := range baton.members {
		if gp.goid == goid && gp != baton.driver {
			return true
		}
	}
	return false
}

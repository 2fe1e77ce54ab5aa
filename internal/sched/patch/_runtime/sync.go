package sync

import (
	"internal/race"
	"unsafe"
)

//go:linkname batonLocked runtime.batonLocked
func batonLocked(lock unsafe.Pointer, read bool)

//go:linkname batonUnlocked runtime.batonUnlocked
func batonUnlocked(lock unsafe.Pointer, read bool)

//go:linkname batonGeneration runtime.batonGeneration
func batonGeneration() uint32

func (m *Mutex) point(op Op) bool {
	batonPoint(op, uintptr(unsafe.Pointer(m)))
	return true
}

func (m *Mutex) locked() bool {
	batonLocked(unsafe.Pointer(m), false)
	return true
}

func (m *Mutex) unlocked() { batonUnlocked(unsafe.Pointer(m), false) }

func (m *Map) point() { batonPoint(OpSyncMap, uintptr(unsafe.Pointer(m))) }

// A runPool is what a Pool holds during one run. What it holds otherwise depends on
// the collector and on threads, and what one run leaves must not reach the next.
type runPool struct {
	generation uint32
	items      []any
}

const runPoolSize = 64

func (p *Pool) forRun() *runPool {
	generation := batonGeneration()
	if generation == 0 {
		return nil
	}
	if r := &p.run; r.generation != generation {
		clear(r.items)
		r.generation, r.items = generation, r.items[:0]
	}
	return &p.run
}

func (p *Pool) putForRun(x any) bool {
	r := p.forRun()
	if r != nil && x != nil && len(r.items) < runPoolSize {
		if race.Enabled {
			race.ReleaseMerge(poolRaceAddr(x))
		}
		r.items = append(r.items, x)
	}
	return r != nil
}

func (p *Pool) getForRun() (x any, ok bool) {
	r := p.forRun()
	if r == nil {
		return nil, false
	}
	if last := len(r.items) - 1; last >= 0 {
		x, r.items[last], r.items = r.items[last], nil, r.items[:last]
		if race.Enabled {
			race.Acquire(poolRaceAddr(x))
		}
	} else if p.New != nil {
		x = p.New()
	}
	return x, true
}

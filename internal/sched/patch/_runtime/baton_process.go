package runtime

import "unsafe"

// batonFiring is the process that made the timer which is firing.
var batonFiring *Process

func batonEnter(p *Process) (was *Process) {
	if gp := getg(); batonOwns(gp.bubble) {
		was, gp.baton.process = gp.baton.process, p
	}
	return was
}

func batonCurrent() *Process {
	if gp := getg(); batonOwns(gp.bubble) && !gp.baton.frozen {
		return gp.baton.process
	}
	return nil
}

// batonHost returns what stands in for the caller's operating system, or nil.
//
//go:linkname batonHost
func batonHost() any {
	if p := batonCurrent(); p != nil {
		return p.Host
	}
	return nil
}

// batonInitialised says that every package has been initialised.
var batonInitialised bool

// batonClosedByAnother reports whether c is a package-level channel that the caller's process
// closes for the first time, and finds closed. Programs close one to make sure that they start only once.
func batonClosedByAnother(c *hchan) bool {
	p := batonCurrent()
	if p == nil || c == nil || !c.batonEarly {
		return false
	}
	for _, closed := range p.closed {
		if closed == uintptr(unsafe.Pointer(c)) {
			return false
		}
	}
	p.closed = append(p.closed, uintptr(unsafe.Pointer(c)))
	return c.closed != 0
}

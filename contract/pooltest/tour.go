package pooltest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// Random steps reach every bound of a pool with so many leases, or so long a queue.
const smallPool, shortQueue = 24, 8

func (g generator) leases() int { return g.config.Size * g.config.PerResource }

// large reports whether the bounds are too far off to be left to chance. Every
// scenario ends by filling the pool, so a search may have time for only a few.
func (g generator) large() bool { return g.leases() > smallPool || g.Queue > shortQueue }

func acquires(n int) contract.Step { return contract.Repeat(int64(max(n, 1)), opAcquire.With()) }

// tour returns the steps that take a large pool to its bounds, or nil if this
// scenario is to be a random one. The first of a search are tours, and a few later.
func (g generator) tour() []contract.Step {
	tours := []func() []contract.Step{g.overflow, g.closing, g.upkeep, g.setback, g.resizing, g.lastLease}
	if g.config.MaxLifetime > 0 {
		tours = append(tours, g.busy)
	}
	if i := int(g.Index % 64); i < len(tours) {
		return slices.DeleteFunc(tours[i](), func(s contract.Step) bool { return !g.Offers(s.Op) })
	}
	return nil
}

// overflow asks for more than the pool and its queue can take, and then makes room.
func (g generator) overflow() []contract.Step {
	return []contract.Step{
		acquires(g.leases() + max(g.Queue, 0) + 1), opSleep.With(), opAcquire.With(ctx.Is("cancelled")),
		opRelease.With(), opAcquire.With(), opCancel.With(), opRelease.With(), opRelease.With(),
	}
}

func (g generator) closing() []contract.Step {
	return []contract.Step{opAcquire.With(), opClose.With(), opRelease.With()}
}

// upkeep takes a resource through each stage of its life.
func (g generator) upkeep() []contract.Step {
	take, give := opAcquire.With(), opRelease.With()
	return []contract.Step{
		acquires(g.config.PerResource), opPrewarm.With(), opRenew.With(), opStats.With(), opReleaseAll.With(), take, opDiscard.With(), opReset.With(),
		take, give, opSpoil.With(), take, opRetire.With(), give, take, give,
		opSleep.With(length.Is(2*g.config.IdleTimeout + g.Slack + time.Second)), take, opClose.With(),
	}
}

// setback has an Acquire fail while a lease is out.
func (g generator) setback() []contract.Step {
	return []contract.Step{acquires(g.config.PerResource), opFault.With(), opRefuseDial.With(), opAcquire.With(), opAcquire.With(ctx.Is("cancelled"))}
}

// resizing has a caller wait at a lower size, and then gives it room.
func (g generator) resizing() []contract.Step {
	if !g.Offers(opResize) {
		return nil
	}
	grow := opResize.With(newSize.Is(2))
	return []contract.Step{
		opResize.With(newSize.Is(1)), acquires(g.config.PerResource + 1), contract.Together(opAcquire.With(), grow), opClose.With(),
	}
}

// lastLease has two callers race for the last lease, many times for one filling.
func (g generator) lastLease() []contract.Step {
	race := contract.Together(opAcquire.With(), opAcquire.With())
	return []contract.Step{acquires(g.leases() - 1), contract.Repeat(int64(min(g.leases(), 500)), race, opCancel.With(), opRelease.With())}
}

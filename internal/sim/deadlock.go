package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
)

// A crowd is the goroutines that a scheduled run has left.
type crowd []sched.Goroutine

// find returns the zero value for a goroutine that has ended.
func (c crowd) find(id uint64) sched.Goroutine {
	if i := slices.IndexFunc(c, func(g sched.Goroutine) bool { return g.ID == id }); i >= 0 {
		return c[i]
	}
	return sched.Goroutine{}
}

func onLock(g sched.Goroutine) bool { return g.Blocked && len(g.Holders) > 0 }

// A hope is what could still get a waiter its lock.
type hope int

const (
	// noHope is a cycle of locks, or a holder that has ended.
	noHope hope = iota
	// faintHope is a holder that waits for another goroutine, all of which are blocked.
	faintHope
	// goodHope is a holder that waits for a timer, or in a hook of ours.
	goodHope
)

// hope follows the holders of the lock that g waits for, by way of those in path.
func (c crowd) hope(g sched.Goroutine, path []uint64) hope {
	switch {
	case g.ID == 0 || slices.Contains(path, g.ID):
		return noHope
	case !g.Blocked || g.Timed || g.Line == 0 && !g.Driver:
		return goodHope
	case !onLock(g):
		return faintHope
	}
	least := goodHope // a writer needs every reader to let go
	for _, h := range g.Holders {
		least = min(least, c.hope(c.find(h.ID), append(path, g.ID)))
	}
	return least
}

// lockedForGood returns the deadlock, if any, of those who have waited for a lock
// since before the given time, or have waited long for one that no one can release.
func (w *World) lockedForGood(c crowd, since time.Duration) *Deadlock {
	var stuck crowd
	open := true
	for _, g := range c {
		hope, began := c.hope(g, nil), time.Duration(g.Since-sched.Epoch)
		if onLock(g) && (began <= since && hope != goodHope || sched.Now()-began >= shutdownGrace && hope == noHope) {
			stuck, open = append(stuck, g), open && hope == faintHope
		}
	}
	if len(stuck) == 0 || w.cut.Load() && open {
		return nil
	}
	d := w.deadlock(c, stuck)
	d.Open = open
	return d
}

// blockedForGood returns the deadlock of a run whose driver cannot go on.
func (w *World) blockedForGood(c crowd) *Deadlock {
	if d := w.lockedForGood(c, endOfTime); d != nil {
		d.Open = false
		return d
	}
	return w.deadlock(c, slices.DeleteFunc(slices.Clone(c), func(g sched.Goroutine) bool { return !g.Blocked || g.Timed }))
}

// deadlock tells of the stuck, the first to block first, and of those whom they wait for.
func (w *World) deadlock(c, stuck crowd) *Deadlock {
	slices.SortFunc(stuck, func(a, b sched.Goroutine) int {
		return cmp.Or(cmp.Compare(a.Mark, b.Mark), cmp.Compare(a.Since, b.Since), cmp.Compare(a.Number, b.Number))
	})
	d := &Deadlock{}
	if len(stuck) > 0 {
		d.Step, d.Since = stuck[0].Mark, time.Duration(stuck[0].Since-sched.Epoch)
	}
	for i := 0; i < len(stuck); i++ {
		for _, h := range stuck[i].Holders {
			if holder := c.find(h.ID); holder.ID != 0 && stuck.find(h.ID).ID == 0 {
				stuck = slices.Insert(stuck, i+1, holder)
			}
		}
	}
	const most = 6
	lines := []string{"it is blocked for good"}
	for _, g := range stuck {
		if line := c.wait(g); g.Line > 0 && len(lines) <= most && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	d.Trouble = Trouble{Message: strings.Join(lines, "\n"), Stacks: w.stacks(stuck, 0)}
	return d
}

// wait says what g waits for.
func (c crowd) wait(g sched.Goroutine) string {
	text := fmt.Sprintf("%s waits at %s", who(g.Actor), where(g.Place))
	if !onLock(g) {
		return text + " in " + opNames[g.Op]
	}
	h := g.Holders[0]
	holder := who(c.find(h.ID).Actor)
	switch c.find(h.ID).ID {
	case 0:
		holder = "a goroutine that has ended"
	case g.ID:
		holder = "it"
	}
	if h.Took.Line == 0 {
		return text + " for a lock that " + holder + " holds"
	}
	return text + " for a lock that " + holder + " took at " + where(h.Took)
}

// describe says what the first goroutine of a kind waits for.
func (c crowd) describe(is func(sched.Goroutine) bool) string {
	if i := slices.IndexFunc(c, is); i >= 0 {
		return fmt.Sprintf("%s waits at %s in %s", who(c[i].Actor), where(c[i].Place), opNames[c[i].Op])
	}
	return "a goroutine waits"
}

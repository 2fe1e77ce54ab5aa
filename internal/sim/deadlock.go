package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
)

// leftovers holds the goroutines that a scheduled run has left.
type leftovers []sched.Goroutine

// find returns the zero value for a goroutine that has ended.
func (c leftovers) find(id uint64) sched.Goroutine {
	if i := slices.IndexFunc(c, func(g sched.Goroutine) bool { return g.ID == id }); i >= 0 {
		return c[i]
	}
	return sched.Goroutine{}
}

func onLock(g sched.Goroutine) bool { return g.Blocked && len(g.Holders) > 0 }

// An outlook says whether a wait for a lock can still end.
type outlook int

const (
	// neverEnds is for a cycle of locks, or a holder that has ended.
	neverEnds outlook = iota
	// mayEnd is for a holder that waits for another goroutine, all of which are blocked.
	mayEnd
	// willEnd is for a holder that waits for a timer, or in a hook of ours.
	willEnd
)

// outlook follows the holders of the lock that g waits for. path holds the waiters
// already followed.
func (c leftovers) outlook(g sched.Goroutine, path []uint64) outlook {
	switch {
	case g.ID == 0 || slices.Contains(path, g.ID):
		return neverEnds
	case !g.Blocked || g.Timed || g.Line == 0 && !g.Driver:
		return willEnd
	case !onLock(g):
		return mayEnd
	}
	least := willEnd // a writer needs every reader to let go
	for _, h := range g.Holders {
		least = min(least, c.outlook(c.find(h.ID), append(path, g.ID)))
	}
	return least
}

// lockedForGood returns the deadlock, if any, of goroutines that have waited for a lock
// since before the given time, or have waited long for a lock that nothing can release.
func (w *World) lockedForGood(c leftovers, since time.Duration) *Deadlock {
	var stuck leftovers
	open := true
	for _, g := range c {
		outlook, began := c.outlook(g, nil), time.Duration(g.Since-sched.Epoch)
		if onLock(g) && (began <= since && outlook != willEnd || sched.Now()-began >= shutdownGrace && outlook == neverEnds) {
			stuck, open = append(stuck, g), open && outlook == mayEnd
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
func (w *World) blockedForGood(c leftovers) *Deadlock {
	if d := w.lockedForGood(c, endOfTime); d != nil {
		d.Open = false
		return d
	}
	return w.deadlock(c, slices.DeleteFunc(slices.Clone(c), func(g sched.Goroutine) bool { return !g.Blocked || g.Timed }))
}

// deadlock describes the stuck goroutines in the order that they blocked, each followed
// by the holders of its lock.
func (w *World) deadlock(c, stuck leftovers) *Deadlock {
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
func (c leftovers) wait(g sched.Goroutine) string {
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
func (c leftovers) describe(is func(sched.Goroutine) bool) string {
	if i := slices.IndexFunc(c, is); i >= 0 {
		return fmt.Sprintf("%s waits at %s in %s", who(c[i].Actor), where(c[i].Place), opNames[c[i].Op])
	}
	return "a goroutine waits"
}

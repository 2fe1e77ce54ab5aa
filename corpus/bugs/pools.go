package bugs

import (
	"errors"

	"github.com/shakedown/shakedown/contract/pooltest"
)

type poolFlaw int

const (
	reapsLeased poolFlaw = iota
	forgetsCreations
	grantsToLeaver
	keepsReservation
	skipsValidation
	leavesReaper
	leavesIdle
	grantsOneTooMany
	blocksOnLeaver
	forgetsWaiters
	releasesByResource
	leaksOnPanic
	neverReuses
	refusesEarly
	waitsOnRegardless
	neverReaps
	discardWaits
	closeWaitsForIdle
	destroysInBackground
	pollsWithoutPause
	growsQuietly
)

func pools() []Specimen {
	specimen := func(name string, flaw poolFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "pool." + breaks, Target: pooltest.Target{
			Name: name, Validates: true,
			RefusesWhenFull:       flaw == refusesEarly,
			SurvivesHookPanic:     flaw == leaksOnPanic || flaw == destroysInBackground,
			SurvivesDoubleRelease: flaw == releasesByResource,
			New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
				if c.PerResource > 1 {
					return pooltest.Ops{}, errors.New("it does not share resources")
				}
				return newPool(c, h, flaw), nil
			},
		}}
	}
	return []Specimen{
		specimen("bursting-pool", forgetsCreations, "within-size", "A burst passes the cap, as creations in flight are not counted."),
		specimen("generous-pool", grantsOneTooMany, "within-holders", "The hand-off to waiters grants one lease too many."),
		specimen("twice-releasing-pool", releasesByResource, "within-holders", "A lease has no identity, so a retried release frees another caller's."),
		specimen("trusting-pool", skipsValidation, "hands-out-sound", "A dead resource is handed straight to a waiter."),
		specimen("reaping-pool", reapsLeased, "spares-leased", "The reaper takes a resource that is leased."),
		specimen("wasteful-pool", neverReuses, "reuses-idle", "It fills up before it reuses anything."),
		specimen("forgetful-pool", forgetsWaiters, "no-stranded-waiter", "Waiters stay parked beside an idle resource."),
		specimen("quiet-pool", growsQuietly, "growth-serves-waiters", "Resize changes the number and wakes no one."),
		specimen("timid-pool", refusesEarly, "refuses-only-when-full", "It refuses at the cap without looking for an idle resource."),
		specimen("deaf-pool", waitsOnRegardless, "acquire-honours-context", "A waiter does not watch its context."),
		specimen("stood-up-pool", grantsToLeaver, "failed-acquire-is-free", "A lease is granted to a caller who has left."),
		specimen("reserving-pool", keepsReservation, "failed-acquire-is-free", "A failed creation keeps its reservation."),
		specimen("hoarding-pool", neverReaps, "idle-expires", "The reaper looks only at the first resource, leased or not."),
		specimen("leaky-pool", leaksOnPanic, "capacity-returns", "The lease is counted before validation, and a panic there never gives it back."),
		specimen("clinging-pool", discardWaits, "calls-return", "Discard waits to hand its slot to a waiter, whether or not there is one."),
		specimen("lingering-pool", closeWaitsForIdle, "close-returns", "Close waits for a signal that a discard never sends."),
		specimen("abandoning-pool", leavesIdle, "destroyed-once", "What is returned after Close is kept, as a deleted function keeps its pods."),
		specimen("crashing-pool", destroysInBackground, "no-crash", "It destroys on a goroutine with no recover, yet claims to survive a panic."),
		specimen("jamming-pool", blocksOnLeaver, "no-deadlock", "A waiter cancels during the hand-off, which then blocks with the lock held."),
		specimen("polling-pool", pollsWithoutPause, "no-spin", "A waiter tries again at once, over and over."),
		specimen("haunted-pool", leavesReaper, "no-goroutine-leak", "Each resource has a goroutine that outlives it."),
	}
}

package bugs

import (
	"errors"
	"time"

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
	asksUntilValid
	warmsOnlyWhenEmpty
	retiresOnlyIdle
	countsOnlyReleases
	renewsAnything
	neverLapses
	queuesOneTooMany
	closesAtOnce
	makesForEach
	dropsEarly
	outlivesShrinking
	takesAnySize
	freesReservationLate
)

func pools() []Specimen {
	specimen := func(name string, flaw poolFlaw, breaks, description string) Specimen {
		target := pooltest.Target{
			Name: name, Validates: true,
			RefusesWhenFull:       flaw == refusesEarly,
			SurvivesHookPanic:     flaw == leaksOnPanic || flaw == destroysInBackground,
			SurvivesDoubleRelease: flaw == releasesByResource,
			CloseWaits:            flaw == closesAtOnce,
			OnDemand:              flaw == makesForEach,
			KeepsIdle:             flaw == dropsEarly,
			Drains:                flaw == outlivesShrinking,
			ChecksConfig:          flaw == takesAnySize,
			New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
				if c.PerResource > 1 && flaw != takesAnySize {
					return pooltest.Ops{}, errors.New("it does not share resources")
				}
				return newPool(c, h, flaw), nil
			},
		}
		switch flaw {
		case queuesOneTooMany:
			target.Queue = poolQueue
		case neverLapses:
			target.LeaseTTL = time.Minute
		}
		return Specimen{Flaw: description, Breaks: "pool." + breaks, Target: target}
	}
	return append([]Specimen{
		specimen("bursting-pool", forgetsCreations, "within-size", "A burst passes the cap, as creations in flight are not counted."),
		specimen("generous-pool", grantsOneTooMany, "within-holders", "The hand-off to waiters grants one lease too many."),
		specimen("twice-releasing-pool", releasesByResource, "within-holders", "A lease has no identity, so a retried release frees another caller's."),
		specimen("trusting-pool", skipsValidation, "hands-out-sound", "A dead resource is handed straight to a waiter."),
		specimen("nostalgic-pool", retiresOnlyIdle, "hands-out-sound", "Retire drops what is idle, and what was leased comes back into use."),
		specimen("reaping-pool", reapsLeased, "spares-leased", "The reaper takes a resource that is leased."),
		specimen("wasteful-pool", neverReuses, "reuses-idle", "It fills up before it reuses anything."),
		specimen("forgetful-pool", forgetsWaiters, "no-stranded-waiter", "Waiters stay parked beside an idle resource."),
		specimen("patient-pool", neverLapses, "no-stranded-waiter", "It has a time limit on leases, and nothing enforces it."),
		specimen("quiet-pool", growsQuietly, "growth-serves-waiters", "Resize changes the number and wakes no one."),
		specimen("timid-pool", refusesEarly, "refuses-only-when-full", "It refuses at the cap without looking for an idle resource."),
		specimen("deaf-pool", waitsOnRegardless, "acquire-honours-context", "A waiter does not watch its context."),
		specimen("stood-up-pool", grantsToLeaver, "failed-acquire-is-free", "A lease is granted to a caller who has left."),
		specimen("reserving-pool", keepsReservation, "failed-acquire-is-free", "A failed creation keeps its reservation."),
		specimen("tardy-pool", freesReservationLate, "failed-acquire-is-free", "A failed creation keeps its reservation until some lease comes back."),
		specimen("hoarding-pool", neverReaps, "idle-expires", "The reaper looks only at the first resource, leased or not."),
		specimen("leaky-pool", leaksOnPanic, "capacity-returns", "The lease is counted before validation, and a panic there never gives it back."),
		specimen("clinging-pool", discardWaits, "calls-return", "Discard waits to hand its slot to a waiter, whether or not there is one."),
		specimen("lingering-pool", closeWaitsForIdle, "close-returns", "Close waits for a signal that a discard never sends."),
		specimen("abandoning-pool", leavesIdle, "destroyed-once", "What is returned after Close is kept, as a deleted function keeps its pods."),
		specimen("nagging-pool", asksUntilValid, "comes-to-rest", "When Valid says no, it asks again at once about the same resource."),
		specimen("lukewarm-pool", warmsOnlyWhenEmpty, "prewarms", "Prewarm does nothing if there is any resource, leased or not."),
		specimen("miscounting-pool", countsOnlyReleases, "stats-agree", "Its count of leases does not go down on a discard."),
		specimen("obliging-pool", renewsAnything, "renews", "Renew does not look whether the lease has ended."),
		specimen("crowded-pool", queuesOneTooMany, "keeps-queue", "It refuses only when the queue is already over its bound."),
		specimen("hurried-pool", closesAtOnce, "close-waits", "Close says that it waits for leases, and does not."),
		specimen("lavish-pool", makesForEach, "makes-on-demand", "It makes a resource for every caller while there is room, though one is idle."),
		specimen("thriftless-pool", dropsEarly, "keeps-idle", "Its reaper counts half the timeout as the whole."),
		specimen("swollen-pool", outlivesShrinking, "drains", "After Resize lowers the number, it goes on leasing all that it has."),
		specimen("credulous-pool", takesAnySize, "checks-config", "It takes a negative size, and every caller then waits."),
		specimen("crashing-pool", destroysInBackground, "no-crash", "It destroys on a goroutine with no recover, yet claims to survive a panic."),
		specimen("jamming-pool", blocksOnLeaver, "no-deadlock", "A waiter cancels during the hand-off, which then blocks with the lock held."),
		specimen("polling-pool", pollsWithoutPause, "no-spin", "A waiter tries again at once, over and over."),
		specimen("haunted-pool", leavesReaper, "no-goroutine-leak", "Each resource has a goroutine that outlives it."),
	}, connectionPools()...)
}

package bugs

import "github.com/shakedown/shakedown/contract/breakertest"

type fuseFlaw int

const (
	fuseNeverForgives fuseFlaw = iota
	fuseOpensLate
	fuseLosesCount
	fuseCoolsEarly
	fuseKeepsTrials
	fuseChecksThenActs
	fuseKeepsOldCooldown
	fuseClosesEarly
	fuseKeepsOldFailures
	fuseClosesOnLateSuccess
	fuseCountsLateResults
	fuseLosesPlaceToPanic
	fuseTakesPanicForSuccess
	fuseHidesError
	fuseLocksAcrossCall
	fuseStopsNilTimer
	fuseLocksTwice
	fuseSpinsWhenOpen
	fuseLeaksMonitor
)

func breakers() []Specimen {
	specimen := func(name string, flaw fuseFlaw, breaks, description string) Specimen {
		target := breakertest.Target{
			Name: name,
			New:  func(c breakertest.Config) (breakertest.Ops, error) { return newFuse(c, flaw), nil },
		}
		if flaw == fuseCountsLateResults {
			target.LateResults = breakertest.Ignored
		}
		return Specimen{Flaw: description, Breaks: "breaker." + breaks, Target: target}
	}
	return []Specimen{
		specimen("unforgiving-breaker", fuseNeverForgives, "stays-closed", "A success does not clear its count, so failures weeks apart add up."),
		specimen("patient-breaker", fuseOpensLate, "shields", "It opens one failure after the threshold."),
		specimen("miscounting-breaker", fuseLosesCount, "shields", "It lets go of its lock between reading its count of failures and raising it."),
		specimen("hasty-breaker", fuseCoolsEarly, "shields", "Its cooldown ends a nanosecond early."),
		specimen("stuck-breaker", fuseKeepsTrials, "retries", "Opening again does not clear its count of trials."),
		specimen("stampeding-breaker", fuseChecksThenActs, "limits-trials", "It lets go of its lock between seeing a place for a trial and taking it."),
		specimen("hopeful-breaker", fuseKeepsOldCooldown, "reopens", "A failed trial opens it, but does not start the cooldown again."),
		specimen("trusting-breaker", fuseClosesEarly, "reopens", "The first success closes it, however many it should wait for."),
		specimen("wary-breaker", fuseKeepsOldFailures, "closes", "Closing does not clear its count, so the next failure opens it."),
		specimen("gullible-breaker", fuseClosesOnLateSuccess, "late-results", "A slow call from before it opened closes it by succeeding."),
		specimen("muddled-breaker", fuseCountsLateResults, "late-results", "It says that it ignores late results, and takes them for those of trials."),
		specimen("wedged-breaker", fuseLosesPlaceToPanic, "survives-panic", "A trial that panics keeps its place for good."),
		specimen("oblivious-breaker", fuseTakesPanicForSuccess, "survives-panic", "A call that panics has set no error, so it counts as a success."),
		specimen("masking-breaker", fuseHidesError, "passes-results", "The call that opens it gets the breaker's error, and not the service's."),
		specimen("serial-breaker", fuseLocksAcrossCall, "never-waits", "It lets one call run at a time, and keeps the others waiting."),
		specimen("fragile-breaker", fuseStopsNilTimer, "no-crash", "Opening stops a timer that was never made."),
		specimen("locked-breaker", fuseLocksTwice, "no-deadlock", "Opening takes the lock that it already holds."),
		specimen("spinning-breaker", fuseSpinsWhenOpen, "no-spin", "A call busy-waits for it to close, and never looks at the clock."),
		specimen("leaking-breaker", fuseLeaksMonitor, "no-goroutine-leak", "Close does not stop its monitor."),
	}
}

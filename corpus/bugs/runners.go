package bugs

import (
	"time"

	"github.com/shakedown/shakedown/contract/runnertest"
)

func runners() []Specimen {
	all := []Specimen{{
		Flaw:   "Its bucket drifts until it refuses for good, and the runner then arms its timer with a negative time.",
		Breaks: "runner.no-spin",
		Target: runnertest.Target{
			Name:    "drifting-runner",
			New:     newDriftingRunner,
			Configs: []runnertest.Config{{Min: 3 * time.Second, Max: 10 * time.Second, Burst: 1}},
		},
	}}
	for _, s := range []struct {
		flaw               runnerFlaw
		name, breaks, what string
	}{
		{runsInBackground, "overlapping-runner", "no-overlap", "It starts each run on a goroutine and does not wait for it."},
		{retrySkipsLimit, "hasty-runner", "min-gap", "A retry does not wait for the rate limit."},
		{errorEndsPeriodic, "discouraged-runner", "max-gap", "After a failed run it does not arm the periodic timer."},
		{clearsAfterRun, "forgetful-runner", "serves-trigger", "It clears the trigger after a run, losing one that came during it."},
		{ignoresBurst, "burstless-runner", "runs-when-allowed", "It accepts a burst and never grants one."},
		{queuesTriggers, "queueing-runner", "triggers-merge", "It queues triggers and runs once for each."},
		{locksAcrossRun, "locking-runner", "never-blocks", "Trigger takes a mutex that is held during a run."},
		{latestRetryWins, "postponing-runner", "retry-after", "A later RetryAfter replaces a sooner one."},
		{retriesOnce, "quitting-runner", "retries-on-error", "It does not retry a retry that failed."},
		{runsAtStart, "eager-runner", "quiet-start", "It runs once at start-up."},
		{keepsRetry, "nagging-runner", "no-needless-run", "A run does not cancel a pending retry."},
		{stopsOnTick, "lingering-runner", "stops", "It notices that it was cancelled only when it next wakes."},
		{takesMaxUnderMin, "credulous-runner", "checks-config", "It checks each setting by itself, and so takes a Max under Min."},
		{panicsOnError, "panicking-runner", "no-crash", "It panics when the function fails."},
		{errorKeepsLock, "deadlocking-runner", "no-deadlock", "It leaves a mutex locked when the function fails."},
		{pollsWhenThrottled, "polling-runner", "no-spin", "Once throttled, it polls a reading of the clock that it never renews."},
		{leavesHelper, "leaking-runner", "no-goroutine-leak", "Loop starts a goroutine that nothing stops."},
	} {
		all = append(all, Specimen{Flaw: s.what, Breaks: "runner." + s.breaks, Target: s.flaw.target(s.name)})
	}
	return append(all, debouncers()...)
}

// Package runnertest is the contract for bounded-frequency runners: code that
// calls a function on request, at most once per Min and at least once per Max.
// It also fits periodic jobs, throttles and, with the Gap [Debounced], debouncers.
//
// The checker owns the function. It makes runs slow, fail or panic, asks for more from
// inside and outside them, and judges the time of every run.
//
// # What is accepted
//
// Correct runners differ, and these differences are never violations:
//
//   - Min may be off by a millionth and 2ns, as a float32 rate makes it.
//   - A run that had to wait for the rate limit may start as late as Min after
//     the last run ended, and a millisecond more.
//   - The periodic run may come Max after the last run started, or ended.
//   - One trigger may outlive a run that it did not cause, as when the runner
//     has already taken another from its channel, or a timer was due too.
//   - A retry may outlive a run that starts just as the runner learns of it.
//   - Runs that were asked for may still start while the runner is stopping.
//   - A debouncer may be a millisecond late, and may count from the end of a run
//     that a trigger came in. It may count Max from the first trigger that waits, or
//     from the last run. A trigger at the instant when its wait ends may go either way.
//
// Trigger and RetryAfter are not called once the runner has been told to stop.
package runnertest

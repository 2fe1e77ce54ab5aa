// Package breakertest is the contract for circuit breakers.
//
// A breaker is closed until Threshold calls in a row have failed. It is then open, and
// turns every call away, for Cooldown. After that it is half-open, and lets a few trial
// calls through: it closes once enough have succeeded, and opens again if one fails.
//
// The checker owns the service. It makes calls succeed, fail or panic, and keeps some
// running while the breaker changes state. It never asks for that state: it follows every
// state that a correct breaker could be in, and objects when none explains an answer.
//
// These are all accepted:
//   - At the very instant when the cooldown ends, the breaker is open or it is not.
//   - Trials limits the trial calls in all, or those that run at once. One that is still
//     running from before the breaker last opened may keep its place.
//   - A panic counts as a failure or not at all, and is passed on or becomes an error.
//   - The service's error is wrapped, and the service runs on any goroutine.
//
// Turn off any timeout on calls, and any growth or jitter of the cooldown. Set a breaker
// that goes by a rate of failures to open at 100% of the last Threshold calls. If its window is
// one of time, make Threshold the fewest calls in it, and declare [Target.ByRate].
package breakertest

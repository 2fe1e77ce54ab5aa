// Package contract is the vocabulary that every part of Shakedown shares, and
// all that is needed to write a new contract.
//
// A [Target] is code under test together with the contract it must keep. A
// search draws a [Scenario] (a configuration and a list of steps), plays it
// against the target in virtual time, and tallies each [Invariant] into a
// [Verdict].
//
// To check a limiter, a runner, a backoff or a pool, use one of the packages
// below this one. To write a contract of your own, declare its parameters with
// [Int], [Duration] and their kin, its steps as [Op] values and its invariants,
// and gather them in a [Spec] whose Play function drives the code through a
// [Run]. Generating, shrinking, saving and reporting come with that.
package contract

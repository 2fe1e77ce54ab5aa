// Package intervaltest is the contract for the arithmetic under limiters and
// retry loops: rates and intervals, tokens and durations, scaling, backoff and
// jitter. Each result is compared with the one that math/big gives.
//
// Any direction of rounding is accepted, and so is ordinary float64 arithmetic.
// Package fuzz checks each kind of function in one line. Write a [Target] to set
// a tolerance, a domain or a waiver, or to use another search.
package intervaltest

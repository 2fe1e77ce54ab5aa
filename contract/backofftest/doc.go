// Package backofftest is the contract for exponential backoff, whether it gives
// out delays or runs the retry loop itself.
//
// The nth delay is Base x Factor^(n-1), capped at Max and then jittered. Where
// correct libraries differ, either way is accepted: a delay may be rounded through
// a float32, and rounding may compound; the budget may count all the time that passes,
// or only the delays; the delay that would cross it may be cut short or not made; and
// a loop may measure a delay from the start of an attempt or from its end, and may
// wait once more after its last attempt.
package backofftest

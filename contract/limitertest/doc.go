// Package limitertest is the contract for rate limiters.
//
// The oracle keeps two ideal limiters, one a little faster than configured and
// one a little slower. What the faster refuses must be refused, what the slower
// admits must be admitted, and between them either answer is right. So rounding
// is forgiven, and an error that adds up is not.
package limitertest

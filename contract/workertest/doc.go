// Package workertest is the contract for worker pools: code that runs the
// functions it is given, no more than so many at a time.
//
// The checker owns the tasks. It counts those that are running, keeps each one
// running for as long as the scenario says, and makes some panic. Tasks may be
// started in any order.
package workertest

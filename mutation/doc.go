// Mutation measures the contracts: it plants one small change at a time in
// impl/interval, impl/pool and impl/runner, and counts those that a search finds.
// It is for Unix. In this directory:
//
//	go run .                      every mutant
//	go run . -defaults            with no promise that a contract leaves off by default
//	go run . -run '^pool.Lease'   those whose names match
//
// # Mutants
//
// Every function gets every change that applies to it:
//
//   - An operator is replaced, as by all the mutators of go-gremlins/gremlins:
//     < by <= and by >=, + by -, && by ||, += by -= and by =, break by continue,
//     and so on. Likewise min and max are exchanged.
//   - One side of an && or an || is dropped.
//   - A simple statement is deleted: a call, an assignment, a send, a return.
//
// One that does not compile is not counted. The rest are woven into one test binary,
// through an overlay, and an environment variable picks one.
//
// Gremlins 0.6 itself cannot be the rig. Its judge is every test of the mutated package
// or of the module, and it takes any failure for a catch. It deletes no statements,
// skips the conditions of a switch as not covered, and its mutators cannot be imported.
//
// # Judges
//
// Package judge runs props.Check on the adapters in internal/reference, and nothing
// else. A mutant is caught when a report says "violated", as it does of a crash or
// a confirmed hang. Running out of time, an inconclusive verdict and a target that
// cannot be run are not catches. A short search comes first, and longer ones with
// other seeds for what survives. The unmutated code must pass every one of them.
//
// # Ratios
//
// The file left-out.txt gives the reason for each mutant that is left out of a ratio.
// An "equivalent" one changes nothing that a caller could see, bar the time and
// memory used. One that is "beyond" does change behaviour, but none that a contract
// has a way to observe. The raw ratio leaves out neither kind, the second only the
// equivalent, and the third both. It is an error if a mutant listed there does not
// exist, or is caught.
package main

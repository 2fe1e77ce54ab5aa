package main

import "slices"

// A bug is a real one, in a released version of a library.
type bug struct {
	what, reference string
	module          string
	// fixed is empty if there is no fixed release to try. It may hold a later bug of
	// this list, so only the one scenario is tried on it.
	buggy, fixed string
	// pkg and test name the adapter, which knows nothing of the bug.
	pkg, test string
	invariant string
	// stress is set for a race. It names a test in pkg's stress_test.go, which is written
	// with knowledge of the bug.
	stress string
}

var known = slices.Concat(limiterBugs, runnerBugs, backoffBugs, poolBugs, workerBugs, queueBugs)

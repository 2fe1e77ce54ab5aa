package sched

import (
	"slices"
	"strings"
)

// Module begins the name of each of our functions.
const Module = "github.com/shakedown/shakedown/"

// harness holds the prefixes of the functions that drive and judge a run.
var harness = []string{Module + "internal/sched.", Module + "internal/sched/simnet."}

// Exempt marks packages, named from the module's root, as harness. Their races are not the
// subject, so they are never paused. A name that ends in a slash stands for all below it.
//
// A layer exempts itself in the init function of its file harness.go. A package that has
// such a file is also compiled with its atomics as they are, and with no counters for a fuzzer.
func Exempt(packages ...string) {
	for _, name := range packages {
		if !strings.HasSuffix(name, "/") {
			name += "."
		}
		harness = append(harness, Module+name)
	}
}

// IsHarness reports whether a function, named as in a stack trace, is in an exempt package.
func IsHarness(function string) bool {
	return slices.ContainsFunc(harness, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

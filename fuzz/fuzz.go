// Package fuzz searches for a scenario that breaks a contract with Go's own
// coverage-guided fuzzer.
//
//	func FuzzBucket(f *testing.F) { fuzz.Check(f, bucket) }
//
// Run it with go test -fuzz FuzzBucket, or with runner check, which shares the
// time and the cores among all the fuzz targets of a module. A plain go test
// replays the target's saved scenarios, Go's testdata/fuzz files and the seeds.
package fuzz

import (
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/search"
)

// Check fuzzes the target. It calls f.Fuzz, so it is the last thing that a fuzz
// test does.
//
// Every input is a valid scenario, and the seeds come from the contract's
// generator and the target's saved scenarios. A failure is shrunk, printed and
// saved under testdata/shakedown/<target>/ like that of any other search.
func Check(f *testing.F, target contract.Target) {
	f.Helper()
	search.Fuzz(f, target)
}

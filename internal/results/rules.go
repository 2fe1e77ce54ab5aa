// Package results holds what package report agrees on with the code that
// fills and merges reports.
package results

import (
	"fmt"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// GoFuzz is the contract of an ordinary fuzz test, which has inputs for scenarios.
const GoFuzz = "go-fuzz"

// Tried returns a count of the named contract's scenarios in words: "5,120 scenarios".
func Tried(contractName string, scenarios int64) string {
	if contractName == GoFuzz {
		return human.Quantity(scenarios, "input")
	}
	return human.Quantity(scenarios, "scenario")
}

// MaxShards is the most parts that a search can be divided into.
const MaxShards = 10_000

// CheckShards returns an error unless indexes are some of count shards.
func CheckShards(indexes []int, count int) error {
	if len(indexes) == 0 || count > MaxShards || slices.Min(indexes) < 0 || slices.Max(indexes) >= count {
		return fmt.Errorf("it holds the shards %v of %d, want indexes from 0 and below a count of at most %d", indexes, count, MaxShards)
	}
	return nil
}

// Broken reports whether the verdict comes of a violation, waived or not.
func Broken(v contract.Verdict) bool { return v == contract.Violated || v == contract.Waived }

// Mended announces that the scenario of an accepted bug passes.
func Mended(target, path string) string {
	return fmt.Sprintf(`an accepted bug of %s is gone: take "accepted" out of %s, and it guards against a return`, target, path)
}

package search_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/props"
)

var holdsByName = map[string]bool{"a": true, "b": false, "c": true}

// passes searches a target that holds or does not, and reports whether nothing was found.
func passes(t *testing.T, name string, holds bool) bool {
	target := onePoke(func(r contract.Run) { r.Check(first, holds, "it broke") })
	target.Name = name
	return len(props.Search(t, target, props.Effort(0.01)).With(contract.Violated, contract.Inconclusive)) == 0
}

func TestLoopsThatAWorkerCanFollowGetTheirOwnVerdicts(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, name string, holds bool) {
		if got := passes(t, name, holds); got != holds {
			t.Errorf("%s passed: %t, want %t", name, got, holds)
		}
	}
	t.Run("a name for each, twice over", func(t *testing.T) {
		for range 2 {
			for name, holds := range holdsByName {
				check(t, name, holds)
			}
		}
	})
	t.Run("a subtest for each, with two turns", func(t *testing.T) {
		for name, holds := range holdsByName {
			t.Run(name, func(t *testing.T) {
				check(t, "toy", holds)
				check(t, "toy", !holds)
			})
		}
	})
	t.Run("sorted keys", func(t *testing.T) {
		for _, name := range slices.Sorted(maps.Keys(holdsByName)) {
			check(t, "toy", holdsByName[name])
		}
	})
}

func TestEveryWorkerListsAMapInOneOrder(t *testing.T) {
	t.Parallel()
	cases := make(map[int]bool, 16) // with no size, the compiler would give it a seed of its own
	for i := range 16 {
		cases[i] = i%2 == 0
	}
	held := 0
	for _, holds := range slices.Collect(maps.Values(cases)) {
		target := onePoke(func(r contract.Run) { r.Check(first, holds, "it broke") })
		switch verdict := props.Search(t, target, props.Effort(0.01)).Result(first.Name).Verdict; verdict {
		case contract.Held:
			held++
		case contract.Violated:
		default:
			t.Errorf("got %v, as if two workers had played different cases", verdict)
		}
	}
	if held != len(cases)/2 {
		t.Errorf("%d of %d held, want half", held, len(cases))
	}
}

package main

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

var loaded = sync.OnceValues(func() ([]*mutant, error) { return load(packages) })

func allMutants(t *testing.T) []*mutant {
	t.Helper()
	mutants, err := loaded()
	if err != nil {
		t.Fatal(err)
	}
	return mutants
}

func named(t *testing.T, name string) *mutant {
	t.Helper()
	mutants := allMutants(t)
	i := slices.IndexFunc(mutants, func(m *mutant) bool { return m.name == name })
	if i < 0 {
		t.Fatalf("there is no mutant %q", name)
	}
	return mutants[i]
}

func TestTheContractsCatchAMutantAndPassTheOriginal(t *testing.T) {
	m := named(t, "pool.group.room: g.Size - g.size() => g.Size + g.size()")
	binary, err := build(t.TempDir(), []*mutant{m})
	if err != nil {
		t.Fatal(err)
	}
	c := court{binary: binary, efforts: []float64{0.1}, seed: 1}
	if o := c.try(t.Context(), "pool", m.id); o.violated != "pool.within-size" {
		t.Errorf("mutated: got %+v, want pool.within-size violated", o)
	}
	if o := c.try(t.Context(), "pool", 0); o != (outcome{}) {
		t.Errorf("unmutated: got %+v, want a pass", o)
	}
	c.efforts = []float64{-0.5}
	if o := c.try(t.Context(), "pool", m.id); o.violated != "" || o.trouble == nil {
		t.Errorf("with a judge that fails to run: got %+v, want trouble and no catch", o)
	}
}

func TestWhatDoesNotCompileIsNoMutant(t *testing.T) {
	named(t, "pool.without: return slices.Delete(list, i, i+1) => (deleted)")
	const missingReturn = "pool.without: return list => (deleted)"
	if slices.ContainsFunc(allMutants(t), func(m *mutant) bool { return m.name == missingReturn }) {
		t.Errorf("%q is counted", missingReturn)
	}
}

func TestLeftOutIsCurrent(t *testing.T) {
	if _, err := leftOut(leftOutText, allMutants(t)); err != nil {
		t.Error(err)
	}
}

func TestLeftOutRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"beyond: why\n\tgone":   "no such mutant",
		"\ta":                   "no reason",
		"equivalent\n\ta":       "and a reason",
		"tedious: why\n\ta":     "want equivalent or beyond",
		"beyond: why\n\ta\n\ta": "twice",
	} {
		if _, err := leftOut(text, []*mutant{{name: "a"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestRatios(t *testing.T) {
	got := (&tally{mutants: 10, caught: 3, equivalent: 4, beyond: 2}).row("p")
	if want := "| p | 10 | 3 | 4 | 2 | 1 | 30.0% | 50.0% | 75.0% |"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

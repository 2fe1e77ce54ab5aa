package main

import (
	"strings"
	"testing"
)

// Schedules come from the seed, so this is the same search on every machine.
func TestRacetestShowsTheKernels(t *testing.T) {
	const want = 62
	columns, err := measure(t.Context(), options{runs: 1000, seeds: 1, racetest: true})
	if err != nil {
		t.Fatal(err)
	}
	missed := columns[0].missed(1)
	if shown := len(columns[0].searches) - len(missed); shown < want {
		t.Errorf("it shows %d kernels, want at least %d; it misses %v", shown, want, missed)
	}
}

func TestStripLeavesOneInstance(t *testing.T) {
	const source = `package main

func Entry() {
	p := pprof.Lookup("x")
	defer report(p)
	for n := 0; n < 7; n++ {
		go func() {
			for range 3 {
				runtime.Gosched()
			}
		}()
	}
}
`
	for _, keepYields := range []bool{false, true} {
		changes := []string{"p :=", "_ = func() { p :=", "report(p)", "report(p) }", "n := 0", "n := pass % 7", "}()\n\t}", "}()\n\tbreak }"}
		if !keepYields {
			changes = append(changes, "runtime.Gosched()", "_ = runtime.Gosched")
		}
		name, got, err := strip([]byte(source), keepYields)
		if want := strings.NewReplacer(changes...).Replace(source); err != nil || name != "Entry" || string(got) != want {
			t.Errorf("got %q, %v and\n%s\nwant Entry and\n%s", name, err, got, want)
		}
	}
	if _, _, err := strip([]byte("package main\n\nfunc Entry() { a(); b() }\n"), false); err == nil {
		t.Error("it took a file with no scaffolding, want an error")
	}
}

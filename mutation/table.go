package main

import (
	"fmt"
	"io"
)

// A tally counts mutants. Those that are not caught or left out have survived.
type tally struct{ mutants, caught, equivalent, beyond int }

func (t *tally) add(o outcome, c class) {
	t.mutants++
	switch {
	case o.violated != "":
		t.caught++
	case c == equivalent:
		t.equivalent++
	case c == beyond:
		t.beyond++
	}
}

func (t *tally) row(name string) string {
	share := func(of int) string { return fmt.Sprintf("%.1f%%", 100*float64(t.caught)/float64(max(of, 1))) }
	changing := t.mutants - t.equivalent
	return fmt.Sprintf("| %s | %d | %d | %d | %d | %d | %s | %s | %s |", name, t.mutants, t.caught, t.equivalent, t.beyond,
		changing-t.beyond-t.caught, share(t.mutants), share(changing), share(changing-t.beyond))
}

func writeTable(w io.Writer, mutants []*mutant, outcomes []outcome, classes map[string]class) {
	fmt.Fprintln(w, "| Package | Mutants | Caught | Equivalent | Beyond the contracts | Survived | Raw | Of those that change behaviour | Of those within reach |")
	fmt.Fprintln(w, "|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	var all tally
	for _, pkg := range packages {
		var t tally
		for i, m := range mutants {
			if m.pkg() == pkg {
				t.add(outcomes[i], classes[m.name])
				all.add(outcomes[i], classes[m.name])
			}
		}
		if t.mutants > 0 {
			fmt.Fprintln(w, t.row("`impl/"+pkg+"`"))
		}
	}
	fmt.Fprintln(w, all.row("All"))
}

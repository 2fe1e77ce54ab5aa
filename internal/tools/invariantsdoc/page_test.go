package main

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/corpus/bugs"
)

func TestThePageIsCurrent(t *testing.T) {
	want, err := page(all())
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../../docs/invariants.md")
	if err != nil {
		t.Fatalf("%v; write it with: %s", err, command)
	}
	if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); diff != "" {
		t.Errorf("docs/invariants.md is stale; rewrite it with: %s\n(-want +got):\n%s", command, diff)
	}
}

func TestASpecimenIsListedInItsInvariantsRow(t *testing.T) {
	specimen := bugs.Specimen{Target: bugs.Named("hasty-workers"), Breaks: "workers.no-spin", Flaw: "It takes a|b for a<b."}
	text, err := page([]bugs.Specimen{specimen})
	if want := "making progress. | `hasty-workers`: It takes a\\|b for a&lt;b. |\n"; err != nil || !strings.Contains(text, want) {
		t.Errorf("got error %v and\n%s\nwant a row that ends %q", err, text, want)
	}
	specimen.Breaks = "workers.no-such"
	if _, err := page([]bugs.Specimen{specimen}); err == nil || !strings.Contains(err.Error(), specimen.Breaks) {
		t.Errorf("got %v, want an error that names %s", err, specimen.Breaks)
	}
}

// Package kit has a contract small enough to search in an instant.
package kit

import (
	"os"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/props"
)

var (
	add   = &contract.Op{Name: "add"}
	exact = &contract.Invariant{Name: "counter.exact", Guarantee: "It counts."}
)

// Counter sticks at limit, until the file $FIX exists.
func Counter(name string, limit int) *contract.Spec {
	if _, err := os.Stat(os.Getenv("FIX")); err == nil {
		limit = -1
	}
	return &contract.Spec{
		Name: name, Contract: "counter", Ops: []*contract.Op{add}, Invariants: []*contract.Invariant{exact},
		Play: func(r contract.Run) {
			got, want := 0, 0
			for range r.Steps() {
				want++
				if got != limit {
					got++
				}
				r.Note("caller", "add -> %d", got)
				if !r.Check(exact, got == want, "got %d, want %d", got, want) {
					r.Stop()
				}
			}
		},
	}
}

func Check(t *testing.T, spec *contract.Spec) { props.Check(t, spec) }

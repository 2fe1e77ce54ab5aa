// Package bugs holds faulty specimens: small implementations with one planted
// flaw each. They prove that every invariant can fail, and are for nothing else.
package bugs

import (
	"slices"

	"github.com/shakedown/shakedown/contract"
)

// A Specimen is a target with a known flaw.
type Specimen struct {
	// Flaw says what is wrong with it, in a sentence.
	Flaw string
	// Breaks names the invariant that a search must find violated.
	Breaks string
	Target contract.Target
}

// All returns every specimen, grouped by contract.
func All() []Specimen {
	return slices.Concat(limiters(), runners(), backoffs(), pools(), workers(), queues(), breakers(), intervals(), races())
}

// Named returns the target of the specimen with this name, or nil.
func Named(name string) contract.Target {
	for _, s := range All() {
		if spec, err := s.Target.Spec(); err == nil && spec.Name == name {
			return s.Target
		}
	}
	return nil
}

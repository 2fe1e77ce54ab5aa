package contract

// An Invariant is one guarantee of a contract. Invariants are compared by address.
type Invariant struct {
	// Name is stable, and starts with the contract's: "limiter.no-drift".
	Name string
	// Guarantee states it in a sentence.
	Guarantee string
	// Needs lists the operations that it is about. It is left out for a target
	// that lacks them all. With none listed it always applies.
	Needs []*Op
	// Unmet, if set, is the reason that is given when no scenario has put it to the test.
	Unmet string
	// Premise says that nothing else can be judged if it breaks in a scenario with
	// no steps. The search then ends there.
	Premise bool
}

// A Verdict is what a search concluded about one invariant.
type Verdict string

const (
	// Held means never broken, and checked at least once where it could have been.
	Held Verdict = "held"
	// Violated means broken.
	Violated Verdict = "violated"
	// Waived means broken, by a target that waives it.
	Waived Verdict = "waived"
	// NotExercised means that it applies but was never put to the test. It is not a pass.
	NotExercised Verdict = "not-exercised"
	// Inconclusive means that the harness could not judge. It is not a pass.
	Inconclusive Verdict = "inconclusive"
)

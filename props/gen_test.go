package props_test

import (
	"testing"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/prop"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/props"
)

func TestGenServesAUsersOwnProperty(t *testing.T) {
	target := bugs.Named("overfilling-bucket")
	result := prop.ForAll(func(s contract.Scenario) bool {
		s.Schedule = contract.Schedule{} // one that passes with a schedule is tried under thousands more
		return len(props.Replay(t, target, corpus.Encode(s), props.InProcess()).With(contract.Violated)) == 0
	}, props.Gen(t, target)).Check(gopter.DefaultTestParametersWithSeed(1))
	if result.Status != gopter.TestFailed {
		t.Fatalf("got %v, want the property to fail", result.Status)
	}
	arg := result.Args[0]
	if shrunk := arg.Arg.(contract.Scenario); arg.Shrinks == 0 || shrunk.Size() > 4 {
		t.Errorf("after %d shrinks: %v", arg.Shrinks, shrunk)
	}
}

package reference

import (
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/props"
)

func TestXTimeIsSparedOnlyIfItHasTheBug(t *testing.T) {
	const invariant = "limiter.within-rate"
	target := xTime(false)
	target.Configs = []limitertest.Config{{Rate: 1e-12, Burst: 2}}
	want := contract.Held
	if longWaitsOverflow() {
		want = contract.Violated
	}
	if got := props.Search(t, target, props.Effort(0.05), props.Until(invariant)).Result(invariant); got.Verdict != want {
		t.Errorf("got %v, want it %s", got, want)
	}
}

package workertest_test

import (
	"context"
	"testing"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/props"
)

func TestAnOversizedPoolIsDrawnOverItsBound(t *testing.T) {
	const invariant = "workers.within-capacity"
	target := workertest.Target{Name: "oversized", Configs: []workertest.Config{{Size: 2}},
		New: func(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
			c.Size++
			return lockedChannel(0)(ctx, c)
		}}
	v := props.Search(t, target, props.Until(invariant), props.Effort(0.1)).Result(invariant).Violation
	if v == nil || len(v.Gauges) != 1 {
		t.Fatalf("got %+v, want a violation with one gauge", v)
	}
	if last := v.Gauges[0].Points[len(v.Gauges[0].Points)-1]; last.Value != 3 || last.Bound != 2 {
		t.Errorf("it ends at %+v, want 3 against 2", last)
	}
}

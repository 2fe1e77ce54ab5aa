package pooltest_test

import (
	"testing"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

func TestAnOversizedPoolIsDrawnOverItsBound(t *testing.T) {
	const invariant = "pool.within-size"
	for gauge, build := range map[string]func(pooltest.Config, pooltest.Hooks) (pooltest.Ops, error){
		"capacity in use": channelSemaphore, "resources": coarse(0),
	} {
		target := pooltest.Target{Name: "oversized", Configs: []pooltest.Config{{Size: 2}}, RefusesWhenFull: gauge == "resources",
			New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
				c.Size++
				return build(c, h)
			}}
		t.Run(gauge, func(t *testing.T) {
			v := props.Search(t, target, props.Until(invariant), props.Effort(0.1)).Result(invariant).Violation
			if v == nil || len(v.Gauges) != 1 || v.Gauges[0].Name != gauge {
				t.Fatalf("got %+v, want a violation with that one gauge", v)
			}
			if last := v.Gauges[0].Points[len(v.Gauges[0].Points)-1]; last.Value != 3 || last.Bound != 2 {
				t.Errorf("it ends at %+v, want 3 against 2", last)
			}
		})
	}
}

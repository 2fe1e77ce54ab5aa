package cilium_test

import (
	"context"
	"testing"

	"github.com/cilium/workerpool"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var pool = workertest.Target{
	Name: "cilium-workerpool",
	New: func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
		p := workerpool.New(c.Size)
		return workertest.Ops{
			Submit: func(task func()) error {
				return p.Submit("", func(context.Context) error { task(); return nil })
			},
			Close: func() { _ = p.Close() },
		}, nil
	},
}

func TestPool(t *testing.T) { props.Check(t, pool) }

func FuzzPool(f *testing.F) { fuzz.Check(f, pool) }

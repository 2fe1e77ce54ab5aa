package pond_test

import (
	"context"
	"testing"

	"github.com/alitto/pond"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var pool = workertest.Target{
	Name: "pond",
	New: func(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
		p := pond.New(c.Size, 100, pond.Context(ctx), pond.PanicHandler(func(any) {}))
		return workertest.Ops{
			Submit: func(task func()) error { p.Submit(task); return nil },
			Close:  p.StopAndWait,
		}, nil
	},
	WhenFull: workertest.Queue, RecoversPanic: true, StopsOnCancel: true,
}

func TestPool(t *testing.T) { props.Check(t, pool) }

func FuzzPool(f *testing.F) { fuzz.Check(f, pool) }

package conc_test

import (
	"context"
	"testing"

	"github.com/sourcegraph/conc/pool"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var limited = workertest.Target{
	Name: "conc", NoLateSubmit: true, RecoversPanic: true,
	New: func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
		p := pool.New().WithMaxGoroutines(c.Size)
		return workertest.Ops{Submit: func(task func()) error { p.Go(task); return nil }, Close: p.Wait}, nil
	},
}

func TestPool(t *testing.T) { props.Check(t, limited) }

func FuzzPool(f *testing.F) { fuzz.Check(f, limited) }

func TestOneWorkerMoreFails(t *testing.T) {
	faulty := limited
	faulty.New = func(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
		c.Size++
		return limited.New(ctx, c)
	}
	const breaks = "workers.within-capacity"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}

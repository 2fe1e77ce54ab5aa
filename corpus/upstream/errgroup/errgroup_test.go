package errgroup_test

import (
	"context"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/props"
)

var group = workertest.Target{
	Name: "errgroup", NoLateSubmit: true, SurvivesGoexit: true,
	New: func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
		var g errgroup.Group
		g.SetLimit(c.Size)
		return workertest.Ops{
			Submit: func(task func()) error {
				g.Go(func() error { task(); return nil })
				return nil
			},
			Close: func() { _ = g.Wait() },
		}, nil
	},
}

func TestGroup(t *testing.T) { props.Check(t, group) }

func TestOneWorkerMoreFails(t *testing.T) {
	faulty := group
	faulty.New = func(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
		c.Size++
		return group.New(ctx, c)
	}
	const breaks = "workers.within-capacity"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}

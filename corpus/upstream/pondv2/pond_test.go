package pondv2_test

import (
	"context"
	"testing"

	"github.com/alitto/pond/v2"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/props"
)

// Without wait, the pool is stopped through its context alone. That is far quicker
// to search: StopAndWait runs on a package-level pool, whose WaitGroup
// testing/synctest lets only one scenario in a process use.
func pool(name string, whenFull workertest.WhenFull, queue int, wait bool) workertest.Target {
	return workertest.Target{
		Name: name,
		New: func(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
			p := pond.NewPool(c.Size, pond.WithContext(ctx), pond.WithQueueSize(queue))
			ops := workertest.Ops{Submit: p.Go, Resize: p.Resize}
			if wait {
				ops.Close = p.StopAndWait
			}
			return ops, nil
		},
		WhenFull: whenFull, RecoversPanic: true, SurvivesGoexit: true, StopsOnCancel: true,
	}
}

func TestQueueing(t *testing.T) {
	props.Check(t, pool("pond-v2", workertest.Queue, pond.Unbounded, false))
}

func TestStopAndWait(t *testing.T) {
	props.Check(t, pool("pond-v2-stop", workertest.Queue, pond.Unbounded, true))
}

func TestBlocking(t *testing.T) {
	target := pool("pond-v2-blocking", workertest.Block, 0, false)
	target.Waive = blockingFindings
	props.Check(t, target)
}

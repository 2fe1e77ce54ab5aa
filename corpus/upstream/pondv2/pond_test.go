package pondv2_test

import (
	"context"
	"math"
	"testing"

	"github.com/alitto/pond/v2"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/props"
)

// Without wait, the pool is stopped through its context alone.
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
	props.Check(t, pool("pond-v2", workertest.Queue, math.MaxInt, false))
}

func TestStopAndWait(t *testing.T) {
	props.Check(t, pool("pond-v2-stop", workertest.Queue, math.MaxInt, true))
}

func TestBlocking(t *testing.T) {
	props.Check(t, pool("pond-v2-blocking", workertest.Block, 0, false))
}

// With a bounded queue, Go blocks once that is full. It declares only what every v2 does.
func TestBounded(t *testing.T) {
	target := pool("pond-v2-bounded", workertest.Queue, 1, true)
	target.SurvivesGoexit = false
	props.Check(t, target)
}

package semaphore_test

import (
	"context"
	"testing"

	"golang.org/x/sync/semaphore"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var weighted = pooltest.Target{
	Name:     "x-sync-semaphore",
	Weighted: true,
	New: func(c pooltest.Config, _ pooltest.Hooks) (pooltest.Ops, error) {
		s := semaphore.NewWeighted(int64(c.Size))
		return pooltest.Ops{Acquire: func(ctx context.Context, req pooltest.Request) (pooltest.Lease, error) {
			n := int64(req.Weight)
			return pooltest.Lease{Release: func() { s.Release(n) }}, s.Acquire(ctx, n)
		}}, nil
	},
}

func TestSemaphore(t *testing.T) { props.Check(t, weighted) }

func FuzzSemaphore(f *testing.F) { fuzz.Check(f, weighted) }

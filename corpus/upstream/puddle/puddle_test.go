package puddle_test

import (
	"context"
	"testing"

	"github.com/jackc/puddle"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name:  "puddle",
	Takes: pooltest.SizeOnly,
	New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		p := puddle.NewPool(
			func(ctx context.Context) (any, error) { return h.Create(ctx, "") },
			func(r any) { h.Destroy(r.(*pooltest.Resource)) },
			int32(c.Size))
		return pooltest.Ops{
			Acquire: func(ctx context.Context, _ pooltest.Request) (pooltest.Lease, error) {
				r, err := p.Acquire(ctx)
				if err != nil {
					return pooltest.Lease{}, err
				}
				return pooltest.Lease{Resource: r.Value().(*pooltest.Resource), Release: r.Release, Discard: r.Destroy}, nil
			},
			Prewarm: func(ctx context.Context, _ string) error { return p.CreateResource(ctx) },
			Close:   p.Close,
		}, nil
	},
}

func TestPool(t *testing.T) { props.Check(t, pool) }

func FuzzPool(f *testing.F) { fuzz.Check(f, pool) }

package puddlev2_test

import (
	"context"
	"testing"

	"github.com/jackc/puddle/v2"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name:  "puddle-v2",
	Takes: pooltest.SizeOnly,
	New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		p, err := puddle.NewPool(&puddle.Config[*pooltest.Resource]{
			Constructor: func(ctx context.Context) (*pooltest.Resource, error) { return h.Create(ctx, "") },
			Destructor:  h.Destroy,
			MaxSize:     int32(c.Size),
		})
		return pooltest.Ops{
			Acquire: func(ctx context.Context, _ pooltest.Request) (pooltest.Lease, error) {
				r, err := p.Acquire(ctx)
				if err != nil {
					return pooltest.Lease{}, err
				}
				return pooltest.Lease{Resource: r.Value(), Release: r.Release, Discard: r.Destroy}, nil
			},
			Prewarm: func(ctx context.Context, _ string) error { return p.CreateResource(ctx) },
			Close:   p.Close,
		}, err
	},
}

func TestPool(t *testing.T) { props.Check(t, pool) }

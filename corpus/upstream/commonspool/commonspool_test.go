package commonspool_test

import (
	"cmp"
	"context"
	"testing"
	"time"

	commons "github.com/jolestar/go-commons-pool/v2"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name:  "go-commons-pool",
	Takes: pooltest.IdleTimeout | pooltest.MinIdle,
	New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		config := commons.NewDefaultPoolConfig()
		config.MaxTotal, config.MaxIdle, config.MinIdle = c.Size, c.Size, c.MinIdle
		config.MinEvictableIdleTime = c.IdleTimeout
		config.TimeBetweenEvictionRuns, config.NumTestsPerEvictionRun = min(cmp.Or(c.IdleTimeout, time.Minute), time.Minute), c.Size
		background := context.Background()
		p := commons.NewObjectPool(background, commons.NewPooledObjectFactory(
			func(ctx context.Context) (any, error) { return h.Create(ctx, "") },
			func(_ context.Context, o *commons.PooledObject) error {
				h.Destroy(o.Object.(*pooltest.Resource))
				return nil
			},
			nil, nil, nil), config)
		return pooltest.Ops{
			Acquire: func(ctx context.Context, _ pooltest.Request) (pooltest.Lease, error) {
				o, err := p.BorrowObject(ctx)
				if err != nil {
					return pooltest.Lease{}, err
				}
				return pooltest.Lease{
					Resource: o.(*pooltest.Resource),
					Release:  func() { _ = p.ReturnObject(background, o) },
					Discard:  func() { _ = p.InvalidateObject(background, o) },
				}, nil
			},
			Prewarm: func(ctx context.Context, _ string) error { return p.AddObject(ctx) },
			Close:   func() { p.Close(background) },
		}, nil
	},
	Slack: time.Minute,
}

func TestPool(t *testing.T) { props.Check(t, pool) }

func FuzzPool(f *testing.F) { fuzz.Check(f, pool) }

package reference

import (
	"context"
	"sync/atomic"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/impl/pool"
)

// Pool adapts impl/pool, with this bound on its queue.
func Pool(name string, queue int) pooltest.Target {
	return pooltest.Target{
		Name: name, Keyed: true, Validates: true, RefusesWhenFull: queue != 0,
		SurvivesHookPanic: true, SurvivesHookGoexit: true, SurvivesDoubleRelease: true,
		New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
			var size atomic.Int64
			size.Store(int64(c.Size))
			p, err := pool.New(pool.Config[string, *pooltest.Resource]{
				Create:  h.Create,
				Destroy: func(_ string, r *pooltest.Resource) { h.Destroy(r) },
				Valid:   func(_ context.Context, _ string, r *pooltest.Resource) bool { return h.Valid(r) },
				Limits: func(string) pool.Limits {
					return pool.Limits{Size: int(size.Load()), PerResource: c.PerResource, IdleTimeout: c.IdleTimeout, Queue: queue}
				},
				OnPanic: func(*pool.PanicError) {},
			})
			return pooltest.Ops{
				Acquire: func(ctx context.Context, req pooltest.Request) (pooltest.Lease, error) {
					l, err := p.Acquire(ctx, req.Key)
					if err != nil {
						return pooltest.Lease{}, err
					}
					return pooltest.Lease{Resource: l.Resource(), Release: func() { l.Release() }, Discard: func() { l.Discard() }}, nil
				},
				Prewarm: p.Prewarm,
				Resize:  func(n int) { size.Store(int64(n)); _ = p.Reload() },
				Close:   func() { _ = p.Close(context.Background()) },
			}, err
		},
	}
}

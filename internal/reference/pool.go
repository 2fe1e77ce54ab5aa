package reference

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/impl/pool"
)

type (
	resourcePool = pool.Pool[string, *pooltest.Resource]
	lease        = pool.Lease[string, *pooltest.Resource]
)

// Pool adapts impl/pool, with this bound on its queue.
func Pool(name string, queue int) pooltest.Target {
	return poolTarget(name, pool.Limits{Queue: queue}, true, func(p *resourcePool) pooltest.Ops {
		return pooltest.Ops{
			Acquire: acquirer(p, func(l *lease) pooltest.Lease {
				return pooltest.Lease{Resource: l.Resource(), Release: func() { l.Release() }, Discard: func() { l.Discard() }, Renew: l.Renew}
			}),
			Retire: p.Retire,
			Stats: func(key string) pooltest.Stats {
				s := p.Stats(key)
				return pooltest.Stats{Leases: s.Leases, Active: s.Active, Idle: s.Idle}
			},
		}
	})
}

// ServedPool adapts impl/pool as a server uses it. Its callers may vanish, so
// their leases lapse, and they hold only IDs, which it looks up. It keeps one
// resource warm, and validates none.
var ServedPool = poolTarget("served-pool", pool.Limits{Queue: 2, LeaseTTL: 5 * time.Minute, Retain: 1}, false, func(p *resourcePool) pooltest.Ops {
	return pooltest.Ops{
		Acquire: acquirer(p, func(granted *lease) pooltest.Lease {
			id := granted.ID()
			byID := func(do func(*lease) bool) bool { l, ok := p.Lease(id); return ok && do(l) }
			return pooltest.Lease{
				Resource: granted.Resource(),
				Release:  func() { byID((*lease).Release) },
				Discard:  func() { byID((*lease).Discard) },
				Renew:    func() bool { return byID((*lease).Renew) },
			}
		}),
		Retire: func(key string) { _ = p.RetireFunc(func(other string) bool { return other == key }) },
		Stats: func(key string) pooltest.Stats {
			s := p.Stats(key)
			return pooltest.Stats{Leases: len(p.Leases(key)), Active: s.Active, Idle: s.Idle}
		},
	}
})

// poolTarget adds to the operations that access returns those that have one form.
func poolTarget(name string, limits pool.Limits, validates bool, access func(*resourcePool) pooltest.Ops) pooltest.Target {
	return pooltest.Target{
		Name: name, Takes: pooltest.IdleTimeout | pooltest.PerResource, Keyed: true, Validates: validates, Slack: time.Nanosecond,
		Queue: limits.Queue, LeaseTTL: limits.LeaseTTL, Retain: limits.Retain,
		OnDemand: true, KeepsIdle: true, Drains: true, CloseWaits: true, ChecksConfig: true,
		SurvivesHookPanic: true, SurvivesHookGoexit: true, SurvivesDoubleRelease: true,
		New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
			var size atomic.Int64
			size.Store(int64(c.Size))
			config := pool.Config[string, *pooltest.Resource]{
				Create:  h.Create,
				Destroy: func(_ string, r *pooltest.Resource) { h.Destroy(r) },
				Limits: func(string) pool.Limits {
					l := limits
					l.Size, l.PerResource, l.IdleTimeout = int(size.Load()), unsetIf(c.PerResource, 1), c.IdleTimeout
					return l
				},
				OnPanic: func(*pool.PanicError) {},
			}
			if validates {
				config.Valid = func(_ context.Context, _ string, r *pooltest.Resource) bool { return h.Valid(r) }
			}
			p, err := pool.New(config)
			if err != nil {
				return pooltest.Ops{}, err
			}
			ops := access(p)
			ops.Prewarm = p.Prewarm
			ops.Resize = func(n int) { size.Store(int64(n)); _ = p.Reload() }
			ops.Close = func() { _ = p.Close(context.Background()) }
			return ops, nil
		},
	}
}

func acquirer(p *resourcePool, adapt func(*lease) pooltest.Lease) func(context.Context, pooltest.Request) (pooltest.Lease, error) {
	return func(ctx context.Context, req pooltest.Request) (pooltest.Lease, error) {
		l, err := p.Acquire(ctx, req.Key)
		if err != nil {
			return pooltest.Lease{}, err
		}
		return adapt(l), nil
	}
}

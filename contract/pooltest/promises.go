package pooltest

import (
	"context"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// promises returns the invariants that apply only to a target that declares them.
func (t *Target) promises() (all []*contract.Invariant) {
	add := func(inv *contract.Invariant, promised bool) {
		if promised {
			all = append(all, inv)
		}
	}
	add(keepsQueue, t.Queue != 0)
	add(makesOnDemand, t.OnDemand)
	add(keepsIdle, t.KeepsIdle)
	add(drains, t.Drains)
	add(closeWaits, t.CloseWaits)
	add(checksConfig, t.ChecksConfig)
	return all
}

var keepsQueue = &contract.Invariant{
	Name:      "pool.keeps-queue",
	Guarantee: "As many callers as Queue wait for a lease to end, and the next is refused.",
	Unmet:     "no caller came while the pool and its queue were full",
}

func (d *driver) checkQueue(a arrival, refused bool) {
	switch {
	case d.Queue == 0:
	case a.mustRefuse:
		d.check(keepsQueue, a.returned, "%s is waiting behind %d others, want it refused", a.by, a.ahead)
	case a.mustNotRefuse && refused:
		d.run.Fail(keepsQueue, "it refused %s with %d others waiting, want it served or kept waiting", a.by, a.ahead)
	}
}

var makesOnDemand = &contract.Invariant{
	Name:      "pool.makes-on-demand",
	Guarantee: "A caller has a resource made for it if there is room and the others are spoken for, and only then.",
	Needs:     []*contract.Op{hasResources},
}

func (d *driver) checkDemand(a arrival, made int) {
	switch {
	case !d.OnDemand || d.config.MinIdle > 0:
	case a.mustMake:
		d.check(makesOnDemand, made == 1, "it began to make %d resources for %s, want 1", made, a.by)
	case a.mustNotMake:
		d.check(makesOnDemand, made == 0, "it began to make a resource for %s, who had no need of one", a.by)
	}
}

var keepsIdle = &contract.Invariant{
	Name:      "pool.keeps-idle",
	Guarantee: "A sound resource is kept until it has been idle for the whole timeout, and the last Retain for good.",
	Needs:     []*contract.Op{hasResources},
	Unmet:     "no resource was left idle for long enough",
}

// checkKept is called as r is destroyed. Once Size has been lowered, any may be the one too many.
func (d *driver) checkKept(r *Resource) {
	if !r.sound() || !idle(r) || d.closer != nil || d.shrunk || d.aged(r) {
		return
	}
	if r.checks > 0 {
		d.run.Fail(keepsIdle, "it destroyed %v while Valid was looking at it, want it kept", r)
		return
	}
	unused, timeout := d.run.Now()-r.idleAt, d.config.IdleTimeout
	if timeout == 0 || unused < timeout {
		d.run.Fail(keepsIdle, "it destroyed %v, which was sound and had been idle for %s, want it kept", r, human.Duration(unused))
		return
	}
	// What has been lost since the reaper chose r may have been counted.
	others := d.existing(r.Key) - 1
	d.check(keepsIdle, others >= d.Retain || d.setbacks > 0 || d.disturbed, "it destroyed %v and left %d, want %d retained", r, others, d.Retain)
}

var drains = &contract.Invariant{
	Name:      "pool.drains",
	Guarantee: "The leases asked for since a Resize are on no more resources than it allows.",
	Needs:     []*contract.Op{opResize},
	Unmet:     "the leases since a lower Size never filled it",
}

func (d *driver) checkDrains(granted *lease) {
	if !d.shrunk || d.underWay(resizing) || d.existing(granted.Key) <= d.size {
		return
	}
	n := d.leasedSinceResize(granted.Key)
	d.checkIf(n == d.size, drains, n <= d.size, "it gave %s %v, so that leases since the Resize are on %d resources, want at most %d",
		granted.by, granted.Resource, n, d.size)
}

// leasedSinceResize counts the resources that have a lease which was asked for since then.
func (d *driver) leasedSinceResize(key string) (n int) {
	d.walks++
	d.walked(len(d.leases))
	for _, l := range d.leases {
		if r := l.Resource; r != nil && r.Key == key && r.phase != gone && l.asked > d.resizedIn && r.seenIn != d.walks {
			r.seenIn = d.walks
			n++
		}
	}
	return n
}

var closeWaits = &contract.Invariant{
	Name:      "pool.close-waits",
	Guarantee: "Once Close has returned, no lease is out, no resource is left, and calls fail at once.",
	Needs:     []*contract.Op{opClose},
}

func (d *driver) checkClosed() {
	if d.closer.err == nil {
		d.checkIf(d.closedInUse, closeWaits, len(d.leases)+len(d.resources) == 0, "Close returned with %d leases out and %d resources left, want none",
			len(d.leases), len(d.resources))
	}
}

var checksConfig = &contract.Invariant{
	Name:      "pool.checks-config",
	Guarantee: "A configuration is refused if it makes no sense, and only then.",
}

// checkRefusesNonsense builds pools of its own, and needs no lock.
func (d *driver) checkRefusesNonsense() {
	plain := Hooks{
		Create:  func(_ context.Context, key string) (*Resource, error) { return &Resource{Key: key}, nil },
		Destroy: func(*Resource) {},
		Valid:   func(*Resource) bool { return true },
	}
	for _, bad := range d.config.nonsense() {
		ctx, cancel := context.WithCancel(context.Background())
		refused := make(chan struct{}, 1)
		d.run.Go(func() {
			ops, err := d.New(bad, plain)
			if err == nil {
				err = useOnce(ctx, ops)
			}
			if err != nil {
				refused <- struct{}{}
			}
		})
		d.run.Settle()
		d.check(checksConfig, len(refused) > 0, "it took %+v, want it refused", bad)
		cancel()
		d.run.Settle()
	}
}

func useOnce(ctx context.Context, ops Ops) error {
	if ops.Close != nil {
		defer ops.Close()
	}
	l, err := ops.Acquire(ctx, Request{Weight: 1})
	if err == nil {
		l.Release()
	}
	return err
}

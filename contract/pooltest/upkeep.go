package pooltest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// What a pool does as time passes: it expires, retires and replenishes resources.

var (
	withinLifetime = &contract.Invariant{
		Name:      "pool.within-lifetime",
		Guarantee: "A resource that has outlived MaxLifetime is handed out once more at most.",
		Needs:     []*contract.Op{hasResources},
		Unmet:     "no resource was in use as its lifetime ended",
	}
	keepsMinimum = &contract.Invariant{
		Name:      "pool.keeps-minimum",
		Guarantee: "Left in peace, it has MinIdle resources ready, as far as its size allows.",
		Needs:     []*contract.Op{hasResources},
		Unmet:     "MinIdle never asked for more than callers had left behind",
	}
)

func (d *driver) idleLimit() time.Duration {
	if d.KeepsIdle {
		return d.config.IdleTimeout + d.Slack
	}
	return 2*d.config.IdleTimeout + d.Slack
}

// lifetimeLimit leaves room for jitter, and for a reaper to come round.
func (d *driver) lifetimeLimit() time.Duration { return d.config.MaxLifetime*5/4 + d.Slack }

// aged reports whether the pool may drop r for its age, jitter allowed for.
func (d *driver) aged(r *Resource) bool {
	return d.config.MaxLifetime > 0 && d.run.Now()-r.begun >= d.config.MaxLifetime*3/4
}

// checkAge is called as r is handed out, before the lease is recorded.
func (d *driver) checkAge(c *call, r *Resource) {
	now := d.run.Now()
	if d.config.MaxLifetime > 0 {
		if now-r.born > d.lifetimeLimit() {
			r.lateLeases++
		}
		d.checkIf(d.outlived, withinLifetime, r.lateLeases <= d.config.PerResource, "it gave %s %v, which is %s old, want it replaced after %s",
			c.by, r, human.Duration(now-r.born), human.Duration(d.config.MaxLifetime))
	}
	if d.ExpiresOnUse && d.config.IdleTimeout > 0 && idle(r) && d.existing(r.Key) > d.Retain && d.idling(r.Key) > d.config.MinIdle {
		unused := now - max(r.idleAt, d.unblocked)
		d.checkIf(d.expired, idleExpires, unused <= d.idleLimit(), "it gave %s %v, which had been idle for %s, want it replaced after %s",
			c.by, r, human.Duration(unused), human.Duration(d.config.IdleTimeout))
	}
}

// checkTimely is called as r is destroyed.
func (d *driver) checkTimely(r *Resource) {
	now, timeout := d.run.Now(), d.config.IdleTimeout
	d.outlived = d.outlived || d.aged(r) && r.used
	d.expired = d.expired || timeout > 0 && now-r.idleAt > timeout
	// A pool may keep only so many idle, and drop the rest as they come back.
	if age := now - r.leasedAt; timeout > 0 && r.sound() && idle(r) && !d.aged(r) && d.closer == nil &&
		now > max(r.idleAt, d.lastActivity, d.sleptFrom) && d.existing(r.Key) <= d.size && (r.used || !d.DialsAside) {
		d.check(idleExpires, age >= timeout, "it destroyed %v only %s after its last use, want it kept for %s",
			r, human.Duration(age), human.Duration(timeout))
	}
}

func (d *driver) checkIdle() {
	if d.config.IdleTimeout == 0 || d.closer != nil || d.ExpiresOnUse {
		return
	}
	usable := func(r *Resource) bool { return idle(r) || r.sound() }
	now, limit := d.run.Now(), d.idleLimit()
	for _, a := range d.accounts {
		if a.existing-a.leased <= d.config.MinIdle || now-d.lastActivity <= limit {
			continue
		}
		d.walked(len(d.resources))
		i := slices.IndexFunc(d.resources, func(r *Resource) bool { return r.Key == a.key && idle(r) && now-r.idleAt > limit })
		if i >= 0 && d.count(a.key, usable) > d.Retain {
			r := d.resources[i]
			unused := now - max(r.idleAt, d.lastActivity)
			d.run.Fail(idleExpires, "%v has been idle for %s, want it destroyed after %s", r, human.Duration(unused), human.Duration(d.config.IdleTimeout))
		}
	}
}

// minimum returns how many resources a key has and should have, and whether the pool can be
// held to that now. One whose Create has failed may wait for a caller before it tries again.
func (d *driver) minimum(key string) (got, want int, due bool) {
	want = d.config.MinIdle
	if !d.MinCountsLeased {
		want += d.account(key).leased
	}
	undisturbed := d.hooksIdle() && len(d.armed)+len(d.calls) == 0 && d.closer == nil && d.setbacks == d.setbacksAtGrant
	return d.existing(key), min(want, d.size), undisturbed
}

// demandMinimum gives the pool a few rounds of its upkeep. It takes the lock.
func (d *driver) demandMinimum() {
	if d.config.MinIdle == 0 {
		return
	}
	for _, key := range d.keys {
		const rounds = 3
		for round := 0; ; round++ {
			d.lock()
			got, want, due := d.minimum(key)
			unused := d.count(key, func(r *Resource) bool { return !r.used })
			replacing := d.run.Now()-d.destroyedAt < time.Second // what has just expired
			d.mu.Unlock()
			if due && got < want && round < rounds {
				if d.ExpiresOnUse { // it may have no upkeep but what its callers bring about
					d.useOnce(key)
				}
				d.sleep(d.Slack + time.Second)
				continue
			}
			if due && (got >= want || !replacing) {
				d.checkIf(unused > 0, keepsMinimum, got >= want, "it has %d resources%s, want %d so that MinIdle is met", got, d.describeKey(key), want)
			}
			break
		}
	}
}

// useOnce acquires for a key and gives that back. It takes the lock.
func (d *driver) useOnce(key string) {
	var before int
	d.perform(func() func() { before = len(d.leases); return d.acquire(Request{Key: key, Weight: 1}, false, 0) })
	d.perform(func() func() {
		if len(d.leases) <= before {
			return nil
		}
		return d.giveBack(d.leases[len(d.leases)-1], false)
	})
}

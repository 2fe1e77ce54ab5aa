package pooltest

import (
	"slices"
	"time"
)

// An account holds the totals of one key, so that a step need not walk a large pool.
type account struct {
	key string
	// Of the resources that exist, leased have a holder and crowded have all they may.
	existing, leased, crowded int
	// weight is that of the leases which are out.
	weight int
}

func (d *driver) account(key string) *account {
	for _, a := range d.accounts {
		if a.key == key {
			return a
		}
	}
	d.accounts = append(d.accounts, &account{key: key})
	return d.accounts[len(d.accounts)-1]
}

// countResource adds r to its key's totals, or with a sign of -1 takes it off them.
func (d *driver) countResource(r *Resource, sign int) {
	if r.ID == 0 || r.phase == gone {
		return
	}
	a := d.account(r.Key)
	a.existing += sign
	if r.holders > 0 {
		a.leased += sign
	}
	if r.holders >= d.per {
		a.crowded += sign
	}
}

// hold counts l as out, or with a sign of -1 as back.
func (d *driver) hold(l *lease, sign int) {
	d.account(l.Key).weight += sign * l.Weight
	if r := l.Resource; r != nil {
		d.countResource(r, -1)
		r.holders += sign
		d.countResource(r, 1)
	}
}

// share holds the pool to its PerResource from now on, as it has been seen to have one.
func (d *driver) share() {
	for _, r := range d.resources {
		d.countResource(r, -1)
	}
	d.per = d.config.PerResource
	for _, r := range d.resources {
		d.countResource(r, 1)
	}
}

func (d *driver) existing(key string) int { return d.account(key).existing }

func (d *driver) idling(key string) int { return d.existing(key) - d.account(key).leased }

func (d *driver) weightOut(key string) int { return d.account(key).weight }

// walked adds a walk over n entries to the estimate of work. A short one is part of StepCost.
func (d *driver) walked(n int) {
	const short, each = 100, 2 * time.Nanosecond
	if n > short {
		d.run.Spend(time.Duration(n) * each)
	}
}

func (d *driver) count(key string, is func(*Resource) bool) (n int) {
	d.walked(len(d.resources))
	for _, r := range d.resources {
		if r.Key == key && is(r) {
			n++
		}
	}
	return n
}

// fits reports whether there is capacity for req.
func (d *driver) fits(req Request) bool {
	if d.CapsIdleOnly && d.sharing() {
		return true
	}
	a := d.account(req.Key)
	if !d.sharing() {
		return a.weight+req.Weight <= d.size
	}
	vacant := func(r *Resource) bool { return r.sound() && r.holders < d.per }
	return a.leased < d.size || a.existing <= d.size && a.crowded < a.existing && d.count(req.Key, vacant) > 0
}

// remove takes constant time for the oldest item, which is how a pool is emptied.
func remove[T any](list []*T, item *T) []*T {
	switch i := slices.Index(list, item); {
	case i < 0:
		return list
	case i == 0 && len(list) > 1:
		list[0] = nil
		return list[1:]
	default:
		return slices.Delete(list, i, i+1)
	}
}

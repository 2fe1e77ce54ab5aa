package executor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

var (
	errLeaseEnded = errors.New("the lease of that name has ended")
	errLeaseTaken = errors.New("the lease of that name is for another function")
)

// A ledger finds the lease that a client means.
type ledger struct {
	mu      sync.Mutex
	named   map[string]*claim
	unnamed map[string][]*unnamedLease // by the pod's address, the oldest first
}

// A claim is what is known of one name. It outlives its lease by a LeaseTTL, so
// that a copy of the request that arrives late is not given a new one.
type claim struct {
	lease   *lease
	pending chan struct{}      // set while a request is acquiring, and closed after
	cancel  context.CancelFunc // of that request
	ended   bool
	touched time.Time
}

// An unnamedLease belongs to a client like Fission's, which is not expected to renew
// it. The sweep does so for as long as the function may be running.
type unnamedLease struct {
	*lease
	until time.Time
}

func newLedger() *ledger {
	return &ledger{named: map[string]*claim{}, unnamed: map[string][]*unnamedLease{}}
}

// claim returns the claim of that name, and makes it if there is none. It needs the lock.
func (d *ledger) claim(name string) *claim {
	c := d.named[name]
	if c == nil {
		c = &claim{}
		d.named[name] = c
	}
	c.touched = time.Now()
	return c
}

// acquire returns the lease of that name, and calls take if there is none yet.
// Copies of one request take turns, so they all get the same lease.
func (d *ledger) acquire(ctx context.Context, name string, take func(context.Context) (*lease, error)) (*lease, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c, held, err := d.awaitTurn(ctx, name, cancel)
	if held != nil || err != nil {
		return held, err
	}
	var taken *lease
	func() {
		defer func() { held = d.endTurn(c, taken) }() // even if take panics
		taken, err = take(ctx)
	}()
	if err == nil && held == nil {
		err = errLeaseEnded
	}
	return held, err
}

// awaitTurn returns the name's lease, or else its claim, which is then pending.
func (d *ledger) awaitTurn(ctx context.Context, name string, cancel context.CancelFunc) (*claim, *lease, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for ctx.Err() == nil {
		c := d.claim(name)
		switch {
		case c.lease != nil && c.lease.Renew():
			return nil, c.lease, nil
		case c.ended:
			return nil, nil, errLeaseEnded
		case c.pending == nil:
			c.pending, c.cancel = make(chan struct{}), cancel
			return c, nil, nil
		}
		pending := c.pending
		d.mu.Unlock()
		select {
		case <-pending:
		case <-ctx.Done():
		}
		d.mu.Lock()
	}
	return nil, nil, ctx.Err()
}

// endTurn records l and returns it, unless the name was released meanwhile.
func (d *ledger) endTurn(c *claim, l *lease) *lease {
	d.mu.Lock()
	defer d.mu.Unlock()
	close(c.pending)
	if l != nil && c.ended {
		l.Release()
		l = nil
	}
	c.lease, c.pending, c.cancel, c.touched = l, nil, nil, time.Now()
	return l
}

func (d *ledger) addUnnamed(l *lease) {
	d.mu.Lock()
	defer d.mu.Unlock()
	u := &unnamedLease{lease: l}
	u.extend()
	d.unnamed[l.Resource().address] = append(d.unnamed[l.Resource().address], u)
}

func (u *unnamedLease) extend() {
	u.until = time.Now().Add(time.Duration(u.Resource().fn.Spec.FunctionTimeout) * time.Second)
}

// matching returns the unnamed leases that tap may mean. The address says which
// version of the function it is, so a tap that omits or garbles that still finds
// them. It needs the lock.
func (d *ledger) matching(tap fission.Tap) []*unnamedLease {
	all := slices.Clone(d.unnamed[strings.TrimPrefix(tap.ServiceURL, "http://")])
	return slices.DeleteFunc(all, func(u *unnamedLease) bool { return !u.Resource().isFor(tap.FnMetadata) })
}

func (w worker) isFor(fn fission.Metadata) bool {
	return w.fn.Metadata.Namespace == fn.Namespace && w.fn.Metadata.Name == fn.Name
}

// release ends at most one lease, and reports whether it did. A tap with no
// name never ends a lease that has one.
func (d *ledger) release(tap fission.Tap) bool {
	end := (*lease).Release
	if tap.Discard {
		end = (*lease).Discard
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if tap.Lease == "" {
		return slices.ContainsFunc(d.matching(tap), func(u *unnamedLease) bool { return end(u.lease) })
	}
	c := d.claim(tap.Lease)
	l := c.lease
	c.lease, c.ended = nil, true
	if c.cancel != nil {
		c.cancel()
	}
	return l != nil && end(l)
}

// renew reports whether tap means a lease that is held, or is being acquired.
func (d *ledger) renew(tap fission.Tap) (found bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if tap.Lease == "" {
		for _, u := range d.matching(tap) {
			if u.Renew() {
				u.extend()
				found = true
			}
		}
		return found
	}
	c := d.named[tap.Lease]
	if c == nil {
		return false
	}
	c.touched = time.Now()
	return c.pending != nil || c.lease != nil && c.lease.Renew()
}

func (d *ledger) sweep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for name, c := range d.named {
		if c.pending == nil && time.Since(c.touched) > fission.LeaseTTL {
			delete(d.named, name)
		}
	}
	for address, all := range d.unnamed {
		all = slices.DeleteFunc(all, func(u *unnamedLease) bool {
			if overdue := time.Since(u.until); overdue > 0 {
				return overdue > fission.LeaseTTL // by when the pool has expired it
			}
			return !u.Renew()
		})
		d.unnamed[address] = all
		if len(all) == 0 {
			delete(d.unnamed, address)
		}
	}
}

package pooltest

import (
	"context"
	"errors"
	"net"
	"slices"
	"syscall"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/network"
)

// For a pool with Connect, a resource is a connection: a dial makes it and Close destroys it.
// A lease is a request whose reply is held back, and a release lets that through.

// The estimated CPU time of a client's and a server's work, which the scheduler does not count.
const dialCost, writeCost = 25 * time.Microsecond, 8 * time.Microsecond

// connections is what the driver knows of such a pool.
type connections struct {
	listener net.Listener
	send     func(ctx context.Context, tag string) error
	// requests holds the calls of Do that have not returned.
	requests map[caller]*call
	// sendsNonRequests says that the pool has sent something other than a request.
	sendsNonRequests bool
	// untagged holds the connections on which it did so at untaggedAt, to a server that will not answer.
	untagged   []*wire
	untaggedAt time.Duration
	// finished says that the scenario is over, and the server gone.
	finished bool
}

// A wire is the connection that a resource stands for.
type wire struct {
	network.Link
	client string
	// request is the last one that was sent on it.
	request *call
	// dead says that the server's end has gone, and abandoned that a caller has left
	// before its reply came.
	dead, abandoned bool
	// onlyTags says that the server answers nothing but requests, and untagged is what else it was last sent.
	onlyTags bool
	untagged string
	// stall, if set, holds back the reply to something that is no request.
	stall *trap
}

// dial takes the lock.
func (d *driver) dial(ctx context.Context, address string, connect func() (network.Link, error)) (network.Link, error) {
	if address != serverAddr || d.is(func() bool { return d.finished }) {
		return connect()
	}
	d.run.Spend(dialCost)
	r, err := d.create(ctx, "")
	switch {
	case err != nil && ctx.Err() != nil:
		return network.Link{}, ctx.Err()
	case err != nil:
		return network.Link{}, syscall.ECONNREFUSED
	}
	d.lock()
	defer d.mu.Unlock()
	link, err := connect()
	if err == nil {
		r.wire = &wire{Link: link, client: link.ClientAddress()}
		link.Watch(func(data []byte) { d.wrote(r, data) }, func() { d.closed(r) })
	}
	return link, err
}

// makeRequest is acquire for a pool with Connect.
func (d *driver) makeRequest(ctx context.Context, c *call) func() {
	d.requests[c.by] = c
	return d.invocation(c, func() error { return d.send(ctx, c.by.tag()) }, func() {
		delete(d.requests, c.by)
		timedOut := c.over(d.run.Now()) || isTimeout(c.err)
		if r := c.cutOff; r != nil && !timedOut {
			d.run.Fail(sparesLeased, "it closed %v while %s was waiting for a reply on it, want it kept", r, c.by)
		}
		if l := c.lease; l != nil {
			l.Resource.wire.abandoned = true
			d.lose(l)
		}
		switch {
		case c.err == nil:
			d.note(c.by, "has its reply")
			d.run.Pass(callsReturn)
			c.cancel()
		case c.kind == releasing && timedOut:
			d.note(c.by, "fails: %v", c.err)
			d.disturbed = true
		default:
			d.failed(c)
		}
	})
}

func isTimeout(err error) bool {
	var t interface{ Timeout() bool }
	return errors.As(err, &t) && t.Timeout()
}

// wrote is called before each of the client's writes. It takes the lock.
func (d *driver) wrote(r *Resource, data []byte) {
	d.run.Spend(writeCost)
	d.lock()
	defer d.mu.Unlock()
	w, c := r.wire, d.requests[tagIn(data)]
	switch {
	case d.finished:
	case w.dead:
		d.wroteToDead(r, c)
	case c != nil && (c != w.request || c.lease == nil && c.kind == acquiring):
		d.lend(r, c)
	case r.holders == 0 && (w.request == nil || w.request.returned):
		d.sendsNonRequests = true
		if w.onlyTags {
			w.untagged, d.untagged, d.untaggedAt = string(data), append(d.untagged, w), d.run.Now()
		}
		d.stallIfArmed(r)
	}
}

// wroteToDead is how a pool that does not check its connections finds out. Once is fair.
func (d *driver) wroteToDead(r *Resource, c *call) {
	d.setbacks++
	if c == nil {
		return
	}
	d.note(c.by, "tries %v, which is broken", r)
	d.check(handsOutSound, r.condemned == 0 || r.wire.request == c, "it gave %s %v, on which an earlier request had failed", c.by, r)
	r.condemned, r.wire.request = d.step, c
}

// lend makes a lease of a request that is being sent.
func (d *driver) lend(r *Resource, c *call) {
	w := r.wire
	if c.lease != nil { // it has given up, and tries again
		c.lease.Resource.wire.abandoned = true
		d.lose(c.lease)
	}
	if w.abandoned && w.Unread() > 0 {
		d.run.Fail(handsOutSound, "it gave %s %v, on which the reply to %s was still unread", c.by, r, w.request.by)
	}
	w.request, w.abandoned, w.untagged = c, false, ""
	w.Stall(true)
	d.calls = remove(d.calls, c)
	d.granted(c, Lease{Resource: r, Release: func() { w.Stall(false) }})
	c.lease = d.leases[len(d.leases)-1]
	c.lease.request = c
}

// answer is giveBack for a request, which is under way again until Do returns.
func (d *driver) answer(l *lease) func() {
	d.note(l.by, "is answered")
	c := l.request
	c.kind, c.lease, c.judged, c.setbacks, d.calls = releasing, nil, false, d.setbacks, append(d.calls, c)
	return l.Release
}

// lose ends a lease with no reply. Its caller may fail, or wait for another connection.
func (d *driver) lose(l *lease) {
	r, c := l.Resource, l.request
	d.endLease(l)
	r.wire.Stall(false)
	r.mayBeDropped, d.disturbed, d.anyUnfit, d.lastActivity = true, true, true, d.run.Now()
	d.setbacks++
	c.lease = nil
	if !c.returned {
		c.kind, c.judged, c.mustFit, c.mustReuse, d.calls = acquiring, false, false, false, append(d.calls, c)
	}
}

// closed is called as the client closes a connection. It takes the lock.
func (d *driver) closed(r *Resource) {
	d.lock()
	w, finished := r.wire, d.finished
	w.untagged = "" // it was a goodbye
	if c := w.request; c != nil && c.lease != nil && c.lease.Resource == r {
		if !w.TimedOut() && (d.closer == nil || !d.CloseEndsLeases) {
			c.cutOff = r // whether a timer of the caller's did it shows when Do returns
		}
		d.lose(c.lease)
	}
	if w.stall != nil && slices.Contains(d.held, w.stall) {
		d.resume(w.stall, succeeds)()
	}
	d.mu.Unlock()
	if !finished {
		d.destroy(r)
	}
}

// stallIfArmed holds back the reply to a handshake or a ping, as a slow hook would its answer.
func (d *driver) stallIfArmed(r *Resource) {
	w := r.wire
	if w.stall != nil {
		return
	}
	t := d.disarm(hookValid)
	if t == nil {
		return
	}
	d.run.Fired(t.op, "nothing comes on %v", r)
	w.stall, r.mayBeDropped, d.disturbed = t, true, true
	d.setbacks++
	w.Stall(true)
	d.holdTrap(t)
	go func() {
		d.lock()
		defer d.mu.Unlock()
		d.await(context.Background(), t)
		d.setbacks++
		w.stall = nil
		w.Stall(r.holders > 0)
	}()
}

// breakConnection resets a connection, or has the server close one that is idle.
func (d *driver) breakConnection(op *contract.Op, which int) {
	r := pick(slices.DeleteFunc(slices.Clone(d.resources), func(r *Resource) bool {
		return r.phase != live || r.wire == nil || r.wire.dead || op == opHangUp && !idle(r)
	}), which)
	if r == nil {
		return
	}
	w := r.wire
	w.dead, r.mayBeDropped, d.disturbed, d.anyUnfit, d.lastActivity = true, true, true, true, d.run.Now()
	d.setbacks++
	d.severedIn = d.step
	if op == opHangUp {
		d.run.Fired(op, "the server closes %v", r)
		w.HangUp()
	} else {
		d.run.Fired(op, "%v is reset", r)
		w.Reset()
	}
	switch c := w.request; {
	case c == nil || c.returned:
	case c.lease != nil && c.lease.Resource == r:
		r.condemned = d.step
		d.lose(c.lease)
	case c.lease == nil:
		c.kind = acquiring // it may not have read its reply yet
	}
}

var connects = &contract.Invariant{
	Name:      "pool.connects",
	Guarantee: "With no fault, a request carries its tag to the server, and succeeds.",
	Premise:   true,
}

// checkConnects is for a scenario with no steps. It takes the lock.
func (d *driver) checkConnects() bool {
	var c *call
	d.perform(func() func() {
		defer func() { c = d.requests[d.callers] }()
		return d.acquire(d.request(nil), false, 0)
	})
	d.poll(func() bool { return c.lease == nil && !c.returned })
	sent := d.is(func() bool { return c.lease != nil })
	if sent {
		d.releaseAll()
		d.poll(func() bool { return !c.returned })
	}
	d.lock()
	defer d.mu.Unlock()
	switch {
	case c.returned && c.err != nil:
		return d.check(connects, false, "its first request failed with %q; Serve must speak the client's protocol", c.err)
	case !c.returned:
		return d.check(connects, false, "its first request has not returned; Serve must speak the client's protocol")
	}
	return d.check(connects, sent, "Do returned without sending its tag and waiting for the reply; put the tag in the request, not encrypted")
}

package workertest

import "time"

// recover lets every task go, demands the whole capacity back and stops the
// pool. It reports whether every call has returned.
func (d *driver) recover() bool {
	d.heal()
	if !d.stopping() && d.idle() {
		d.fill()
		d.heal()
	}
	switch {
	case d.ops.Close != nil:
		d.do(opClose.With())
	case d.StopsOnCancel:
		d.do(opCancel.With())
	}
	d.heal()
	d.checkNoTaskLost()
	return d.checkAllReturned()
}

// heal lets every task go, and waits for all that the pool still owes.
func (d *driver) heal() {
	d.release(func(*task) bool { return true })
	d.run.Settle()
	d.checkServed()
	for wait := time.Millisecond; wait < patience+maxBacklog*d.Slack && !d.idle(); wait *= 2 {
		d.run.Sleep(wait)
	}
	d.forgetFinished()
}

func (d *driver) idle() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	pending := func(t *task) bool { return !t.answered || t.running() || d.owes(t) }
	return !d.resizing && d.closing == d.closed && d.first(pending) == nil
}

// owes reports whether t has yet to start, and the pool is not allowed to drop it.
func (d *driver) owes(t *task) bool {
	return t.accepted() && t.starts == 0 && !d.cancelled && (!d.closing || d.OnClose == Drain || t.afterClose)
}

// fill submits as many held tasks as the pool has room for.
func (d *driver) fill() {
	d.mu.Lock()
	before := d.started
	d.mu.Unlock()
	d.run.Note("", "every task has ended; filling the pool")
	for range d.size {
		d.do(opSubmit.With())
	}
	d.checkFilled(before)
}

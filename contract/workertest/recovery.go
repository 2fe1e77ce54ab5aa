package workertest

import "time"

// retire lets every task go, demands the whole capacity back and stops the
// pool. It reports whether every call has returned.
func (p *pool) retire() bool {
	p.heal()
	if !p.stopping() && p.idle() {
		p.fill()
		p.heal()
	}
	switch {
	case p.ops.Close != nil:
		p.do(opClose.With())
	case p.StopsOnCancel:
		p.do(opCancel.With())
	}
	p.heal()
	p.checkNoTaskLost()
	return p.checkAllReturned()
}

// heal lets every task go, and waits for all that the pool still owes.
func (p *pool) heal() {
	p.release(func(*task) bool { return true })
	p.run.Settle()
	p.checkServed()
	for d := time.Millisecond; d < patience+maxBacklog*p.Slack && !p.idle(); d *= 2 {
		p.run.Sleep(d)
	}
	p.takeStock()
}

func (p *pool) idle() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	pending := func(t *task) bool { return !t.answered || t.running() || p.owes(t) }
	return !p.resizing && p.closing == p.closed && p.first(pending) == nil
}

// owes reports whether t has yet to start, and the pool has no licence to drop it.
func (p *pool) owes(t *task) bool {
	return t.accepted() && t.starts == 0 && !p.cancelled && (!p.closing || p.OnClose == Drain || t.posthumous)
}

// fill submits as many held tasks as the pool has room for.
func (p *pool) fill() {
	p.mu.Lock()
	before := p.started
	p.mu.Unlock()
	p.run.Note("", "every task has ended; filling the pool")
	for range p.size {
		p.do(opSubmit.With())
	}
	p.checkFilled(before)
}

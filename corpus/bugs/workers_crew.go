package bugs

import (
	"errors"
	"runtime"
	"sync"

	"github.com/shakedown/shakedown/contract/workertest"
)

var (
	errCrewFull   = errors.New("the pool is full")
	errCrewClosed = errors.New("the pool is closed")
)

// A crew is a correct worker pool that blocks when full, but for its flaw.
type crew struct {
	flaw                   crewFlaw
	mu                     sync.Mutex
	changed                *sync.Cond
	size, busy, turnedAway int
	closed                 bool
}

func newCrew(size int, flaw crewFlaw) workertest.Ops {
	c := &crew{flaw: flaw, size: size}
	c.changed = sync.NewCond(&c.mu)
	switch flaw {
	case crewOverbooks:
		c.size++
	case crewLeaksMonitor:
		stop := make(chan struct{})
		go func() { <-stop }()
	}
	return workertest.Ops{Submit: c.submit, Resize: c.resize, Close: c.close}
}

func (c *crew) submit(task func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed && c.flaw == crewAcceptsWhenClosed:
		return nil
	case c.closed:
		return errCrewClosed
	case c.flaw == crewRefusesEarly && c.busy > 0 && c.busy == c.size-1, c.flaw == crewRefusesWhenFull && c.busy >= c.size:
		return errCrewFull
	}
	for c.busy >= c.size && !c.closed || c.closed && c.flaw == crewLeavesSubmitters {
		c.changed.Wait()
	}
	if c.closed {
		c.turnedAway++
		return errCrewClosed
	}
	if c.flaw == crewChecksThenActs {
		c.mu.Unlock()
		runtime.Gosched()
		c.mu.Lock()
	}
	c.busy++
	go c.work(task)
	return nil
}

func (c *crew) work(task func()) {
	returned := false
	defer func() {
		panicked := c.flaw != crewDoesNotRecover && recover() != nil
		if panicked && c.flaw == crewRetriesPanic {
			task()
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.busy--
		if !returned && !panicked && c.flaw == crewLosesWorker {
			c.size--
		}
		if !panicked || c.flaw != crewForgetsSignal {
			c.changed.Broadcast()
		}
	}()
	task()
	returned = true
}

func (c *crew) resize(size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if size > c.size || c.flaw != crewNeverShrinks {
		c.size = size
	}
	if c.flaw != crewGrowsSilently {
		c.changed.Broadcast()
	}
}

func (c *crew) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.changed.Broadcast()
	if c.flaw == crewLocksTwice {
		c.resize(0)
	}
	for c.flaw == crewSpinsOnClose && c.busy >= 0 {
		continue
	}
	for c.busy > 0 && c.flaw != crewClosesEarly || c.turnedAway > 0 && c.flaw == crewWaitsForDropped {
		c.changed.Wait()
	}
}

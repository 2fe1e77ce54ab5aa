package queuetest

import (
	"slices"
	"time"
)

// Each method here records one step in the driver, and returns the call to make, or nil for none.

// Steps beyond these limits do nothing, which bounds memory and the delays.
const maxBacklog, maxRetries, maxStops = 100, 5, 4

func (d *driver) mayAdd() bool {
	backlog := 0
	for _, it := range d.items {
		backlog += it.allowed + it.added + len(it.delays)
	}
	return backlog < maxBacklog && (!d.NoLateAdds || !d.stopped())
}

func (d *driver) add(it *item) *call {
	if !d.mayAdd() {
		return nil
	}
	it.added++
	d.emptied = false
	d.run.Note("", "add %s", it.name)
	return &call{op: opAdd, caller: "add " + it.name, name: "Add", do: func(*call) { d.ops.Add(it.name) }}
}

func (d *driver) addAfter(it *item, wait time.Duration) *call {
	if !d.mayAdd() {
		return nil
	}
	d.delay(it, wait)
	d.run.Note("", "add %s after %v", it.name, wait)
	return &call{op: opAddAfter, caller: "add " + it.name, name: "AddAfter", do: func(*call) { d.ops.AddAfter(it.name, wait) }}
}

// Neither retry nor forget races another for the same item, or its delays could not be known.

func (d *driver) retry(it *item) *call {
	if !d.mayAdd() || it.limiting || it.retries == maxRetries {
		return nil
	}
	wait := d.config.Backoff << it.retries
	it.retries++
	it.limiting = true
	d.delay(it, wait)
	d.run.Note("", "add %s rate-limited, which is after %v", it.name, wait)
	return &call{op: opRetry, caller: "add " + it.name, name: "AddRateLimited", do: func(*call) { d.ops.AddRateLimited(it.name) }}
}

func (d *driver) forget(it *item) *call {
	if it.limiting {
		return nil
	}
	it.retries, it.limiting = 0, true
	d.run.Note("", "forget %s", it.name)
	return &call{op: opForget, caller: "forget " + it.name, name: "Forget", do: func(*call) { d.ops.Forget(it.name) }}
}

func (d *driver) get() *call {
	worker, ok := d.freeWorker()
	if !ok {
		return nil
	}
	d.waiting++
	d.run.Note(worker, "calls Get")
	return &call{op: opGet, caller: worker, name: "Get", do: func(c *call) { c.got, c.shutDown = d.ops.Get() }}
}

func (d *driver) done(nth int) *call {
	if len(d.holds) == 0 {
		return nil
	}
	nth %= len(d.holds)
	h := d.holds[nth]
	d.holds = slices.Delete(d.holds, nth, nth+1)
	h.item.holders--
	d.run.Note(h.worker, "is done with %s", h.item.name)
	return &call{op: opDone, caller: h.worker, name: "Done", do: func(*call) {
		if d.ops.Done != nil {
			d.ops.Done(h.item.name)
		}
	}}
}

func (d *driver) mayStop() bool {
	return d.stops == 0 || d.SecondShutDown != Forbidden && d.stops < maxStops
}

func (d *driver) shutDown() *call {
	if !d.mayStop() {
		return nil
	}
	d.stops++
	d.shutDownCalled = true
	for _, c := range d.drains {
		c.ended = d.SecondShutDown == EndsDrain && !d.drainBegins
	}
	d.run.Note("shut down", "called")
	return &call{op: opShutDown, caller: "shut down", name: "ShutDown", do: func(*call) { d.ops.ShutDown() }}
}

func (d *driver) drain() *call {
	if !d.mayStop() {
		return nil
	}
	d.stops++
	// A drain that races ShutDown may come second, and have the earlier ones wait with it.
	d.drainBegins = true
	for _, c := range d.drains {
		c.ended = false
	}
	c := &call{op: opDrain, caller: "drain", name: "ShutDownWithDrain", do: func(*call) { d.ops.ShutDownWithDrain() }}
	d.drains = append(d.drains, c)
	d.run.Note("drain", "called")
	return c
}

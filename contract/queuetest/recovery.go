package queuetest

// recover demands every item that the queue still owes, and shuts it down.
func (d *driver) recover() {
	d.run.Note("", "the workers take what is left")
	d.finishAll()
	d.collect()
	// With a worker waiting, each delay is judged as it ends.
	for d.delaying() && !d.broken {
		next := d.first(func(it *item) bool { return len(it.delays) > 0 }).delays[0]
		d.sleepUntil(next.due + d.Slack)
		d.collect()
	}
	switch {
	case d.stopped():
	case d.ops.ShutDown != nil:
		d.do(opShutDown.With())
	case d.ops.ShutDownWithDrain != nil:
		d.do(opDrain.With())
	}
	// Only an item can make a worker return from a queue that never shuts down.
	for d.waiting > 0 && !d.stopped() && !d.broken {
		d.do(opAdd.With())
		d.finishAll()
	}
	if d.stopped() {
		d.collect()
	}
	if d.stopped() && !d.broken {
		d.run.Closed()
	}
}

func (d *driver) finishAll() {
	for len(d.holds) > 0 && !d.broken {
		d.do(opDone.With())
	}
}

// collect takes items until a worker is left waiting, or is told of the shutdown.
func (d *driver) collect() {
	for more := true; more && !d.broken; {
		d.finishAll()
		if d.waiting == 0 {
			d.do(opGet.With())
		} else {
			d.do() // gives a queue that polls its time
		}
		more = len(d.holds) > 0
	}
}

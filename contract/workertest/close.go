package workertest

import (
	"fmt"
	"strings"
)

// close records a close step. Under NoLateSubmit, Close is called by the goroutine that finds
// every Submit returned, so that it follows the last Submit as closely as a real caller's would.
func (d *driver) close() func() {
	if !d.NoLateSubmit {
		return d.beginClose()
	}
	d.closeWanted = true
	return d.closeIfAnswered
}

func (d *driver) closeIfAnswered() {
	var call func()
	d.mu.Lock()
	if d.closeWanted && d.first(func(t *task) bool { return !t.answered }) == nil {
		call = d.beginClose()
	}
	d.mu.Unlock()
	if call != nil {
		call()
	}
}

// beginClose is called with the mutex held. It returns nil if Close has been called.
func (d *driver) beginClose() func() {
	if d.closing {
		return nil
	}
	d.noteStop()
	d.closing, d.closedInUse = true, len(d.tasks) > 0
	for _, t := range d.tasks {
		t.early = t.accepted()
	}
	d.run.Note("close", "called")
	return func() {
		d.run.Name("close")
		d.callClose()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.closed = true
		d.run.Note("close", "returned")
		d.checkCloseWaited()
	}
}

// callClose counts Close as returned if it passes on the panic of a task, as some pools
// document. They wrap the panic in types of their own, so it is recognised by its text.
func (d *driver) callClose() {
	defer func() {
		d.mu.Lock()
		panicked := d.panicked
		d.mu.Unlock()
		if !panicked {
			return
		}
		if v := recover(); v != nil && !strings.Contains(fmt.Sprint(v), errTaskPanic.Error()) {
			panic(v)
		}
	}()
	d.ops.Close()
}

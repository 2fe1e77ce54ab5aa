package workertest

import (
	"errors"
	"fmt"
	"runtime"
	"time"
)

var errTaskPanic = errors.New("a task panics, as the scenario says")

// A task is one call of Submit and the function that it hands over. The pool's
// mutex guards it.
type task struct {
	id        int
	pace, end string
	release   chan struct{}
	// limit is the largest size that the pool has had since the call, and floor the least.
	limit, floor int
	// endedBefore is how many tasks had ended by the call.
	endedBefore int
	// early says that it was accepted before Close was called, late that it was
	// submitted to a pool that was stopping, and afterClose, to a pool that had closed.
	early, late, afterClose bool

	// waited says that it was left waiting by a full pool.
	waited bool

	answered, released, ended bool
	err                       error
	starts                    int
}

func (t *task) String() string { return fmt.Sprint("task #", t.id) }

func (t *task) accepted() bool { return t.answered && t.err == nil }
func (t *task) refused() bool  { return t.err != nil }
func (t *task) waiting() bool  { return t.starts == 0 && !t.refused() }
func (t *task) running() bool  { return t.starts > 0 && !t.ended }
func (t *task) holding() bool  { return t.running() && !t.released }
func (t *task) over() bool     { return t.answered && (t.ended || t.refused() && t.starts == 0) }

func (d *driver) note(t *task, format string, args ...any) {
	if d.run.Tracing() {
		d.run.Note(t.String(), format, args...)
	}
}

func (d *driver) name(prefix string, t *task) {
	if d.run.Tracing() {
		d.run.Name(fmt.Sprint(prefix, t.id))
	}
}

func (d *driver) measure(bound int) {
	if d.run.Tracing() {
		d.run.Measure("running tasks", float64(d.busy), float64(bound))
	}
}

func (d *driver) submit(pace, end string) func() {
	d.submitted++
	d.unstarted++
	t := &task{
		id: d.submitted, pace: pace, end: end, release: make(chan struct{}),
		limit: d.ceiling, floor: d.floor, endedBefore: d.ended(), afterClose: d.closed,
	}
	d.tasks = append(d.tasks, t)
	d.note(t, "submitted")
	return func() {
		d.name("submit #", t)
		d.callSubmit(t)
		if d.NoLateSubmit {
			d.closeIfAnswered()
		}
	}
}

func (d *driver) callSubmit(t *task) {
	defer d.answerPanic(t)
	d.answer(t, d.ops.Submit(func() { d.work(t) }))
}

func (d *driver) answer(t *task, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil && t.waiting() {
		d.unstarted--
	}
	t.answered, t.err = true, err
	d.mayHaveFinished = d.mayHaveFinished || t.over()
	if err != nil {
		d.note(t, "refused: %v", err)
		d.checkRefusedNeverRuns(t)
	}
}

// answerPanic treats a panic in Submit as a refusal once the pool is stopping, as some
// pools document. Any other panic is left to break no-crash.
func (d *driver) answerPanic(t *task) {
	d.mu.Lock()
	stopping := d.stopping()
	d.mu.Unlock()
	if !stopping {
		return
	}
	if v := recover(); v != nil {
		if _, isRuntimeError := v.(runtime.Error); isRuntimeError {
			d.run.Fail(lateSubmit, "Submit of %v met the pool stopping and panicked (%v), want it refused or run", t, v)
		}
		d.answer(t, fmt.Errorf("panic: %v", v))
	}
}

// work is the body of a task.
func (d *driver) work(t *task) {
	if !d.begin(t) {
		return
	}
	d.name("task #", t)
	switch t.pace {
	case held:
		<-t.release
	case slow:
		timer := time.NewTimer(slowTask)
		defer timer.Stop()
		select {
		case <-t.release:
		case <-timer.C:
		}
	}
	d.mu.Lock()
	t.ended, d.mayHaveFinished = true, true
	d.panicked = d.panicked || t.end == panics
	d.busy--
	// Tasks that began before the pool shrank may run on.
	d.measure(max(d.ceiling, min(d.busy, d.peak)))
	d.note(t, "ends with a %s", t.end)
	d.mu.Unlock()
	switch t.end {
	case panics:
		panic(errTaskPanic)
	case exits:
		runtime.Goexit()
	}
}

// begin counts a start of t, and reports whether it is the first.
func (d *driver) begin(t *task) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t.waiting() {
		d.unstarted--
	}
	t.starts++
	if t.starts > 1 {
		d.note(t, "starts again")
		d.run.Fail(runsOnce, "%v was run %d times, want once", t, t.starts)
		return false
	}
	d.busy++
	d.started++
	d.knownCapacity = max(d.knownCapacity, d.busy)
	d.note(t, "starts, %d running", d.busy)
	d.measure(t.limit)
	d.checkCapacity(t)
	d.countStart(t)
	if t.refused() {
		d.checkRefusedNeverRuns(t)
	}
	return true
}

func (d *driver) finish(nth int) func() {
	holding := d.tasksThat((*task).holding)
	if len(holding) == 0 {
		return nil
	}
	t := holding[nth%len(holding)]
	t.released = true
	return func() { close(t.release) }
}

// release lets the chosen tasks end, and reports whether there were any.
func (d *driver) release(chosen func(*task) bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	tasks := d.tasksThat(func(t *task) bool { return !t.released && chosen(t) })
	for _, t := range tasks {
		t.released = true
		close(t.release)
	}
	return len(tasks) > 0
}

func (d *driver) releaseRunning() bool { return d.release((*task).running) }

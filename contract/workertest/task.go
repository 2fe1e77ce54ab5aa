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
	// limit is the largest size that the pool has had since the call.
	limit int
	// early says that it was accepted before Close was called, late that it was
	// submitted to a pool that was stopping, and posthumous, to one that had closed.
	early, late, posthumous bool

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

func (p *pool) note(t *task, format string, args ...any) {
	if p.run.Tracing() {
		p.run.Note(t.String(), format, args...)
	}
}

func (p *pool) measure(bound int) {
	if p.run.Tracing() {
		p.run.Measure("running tasks", float64(p.busy), float64(bound))
	}
}

func (p *pool) submit(pace, end string) func() {
	p.submitted++
	t := &task{id: p.submitted, pace: pace, end: end, release: make(chan struct{}), limit: p.ceiling, posthumous: p.closed}
	p.tasks = append(p.tasks, t)
	p.note(t, "submitted")
	return func() {
		defer p.answerPanic(t)
		p.answer(t, p.ops.Submit(func() { p.work(t) }))
	}
}

func (p *pool) answer(t *task, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.answered, t.err = true, err; err != nil {
		p.note(t, "refused: %v", err)
		p.checkRefusedNeverRuns(t)
	}
}

// answerPanic takes a panic for a refusal once the pool is stopping, as some
// pools document. Any other is left to break no-crash.
func (p *pool) answerPanic(t *task) {
	p.mu.Lock()
	stopping := p.stopping()
	p.mu.Unlock()
	if !stopping {
		return
	}
	if v := recover(); v != nil {
		if _, accident := v.(runtime.Error); accident {
			p.run.Fail(lateSubmit, "Submit of %v met the pool stopping and panicked (%v), want it refused or run", t, v)
		}
		p.answer(t, fmt.Errorf("panic: %v", v))
	}
}

// work is the body of a task.
func (p *pool) work(t *task) {
	if !p.begin(t) {
		return
	}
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
	p.mu.Lock()
	t.ended = true
	p.busy--
	// Tasks that began before the pool shrank may run on.
	p.measure(max(p.ceiling, min(p.busy, p.peak)))
	p.note(t, "ends with a %s", t.end)
	p.mu.Unlock()
	switch t.end {
	case panics:
		panic(errTaskPanic)
	case exits:
		runtime.Goexit()
	}
}

// begin counts a start of t, and reports whether it is the first.
func (p *pool) begin(t *task) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t.starts++; t.starts > 1 {
		p.note(t, "starts again")
		p.run.Fail(runsOnce, "%v was run %d times, want once", t, t.starts)
		return false
	}
	p.busy++
	p.started++
	p.note(t, "starts, %d running", p.busy)
	p.measure(t.limit)
	p.checkCapacity(t)
	if t.refused() {
		p.checkRefusedNeverRuns(t)
	}
	return true
}

func (p *pool) finish(nth int) func() {
	holding := p.those((*task).holding)
	if len(holding) == 0 {
		return nil
	}
	t := holding[nth%len(holding)]
	t.released = true
	return func() { close(t.release) }
}

// release lets go of the chosen tasks, and reports whether there were any.
func (p *pool) release(chosen func(*task) bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	tasks := p.those(func(t *task) bool { return !t.released && chosen(t) })
	for _, t := range tasks {
		t.released = true
		close(t.release)
	}
	return len(tasks) > 0
}

func (p *pool) releaseRunning() bool { return p.release((*task).running) }

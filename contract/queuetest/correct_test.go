package queuetest_test

import (
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/queuetest"
)

// These queues are all correct, each written a different way.

// channel is a plain queue of jobs, which must not be added to once it is closed.
func channel(queuetest.Config) (queuetest.Ops, error) {
	jobs := make(chan string, 100)
	return queuetest.Ops{
		Add:      func(job string) { jobs <- job },
		Get:      func() (string, bool) { job, open := <-jobs; return job, !open },
		Len:      func() int { return len(jobs) },
		ShutDown: func() { close(jobs) },
	}, nil
}

// endless is a channel with a timer for each delay, and never shuts down.
func endless(c queuetest.Config) (queuetest.Ops, error) {
	ops, err := channel(c)
	ops.ShutDown = nil
	ops.AddAfter = func(job string, d time.Duration) { time.AfterFunc(d, func() { ops.Add(job) }) }
	return ops, err
}

// A design says how a table behaves.
type design struct {
	keepsDuplicates, shares bool
	// oneEntry keeps only an item's earliest entry, whether that is ready or delayed.
	oneEntry bool
	// drops forgets the ready items at a shutdown.
	drops  bool
	drains queuetest.DrainWaits
	// stubborn has a drain go on waiting after ShutDown.
	stubborn bool
	// poll, if set, is how often a caller that waits looks again. Nothing wakes it.
	poll time.Duration
}

// A table has a row for each add, with the time when it is ready. It has no goroutine,
// and hands out the newest row first.
type table struct {
	design
	mu      sync.Mutex
	changed chan struct{}
	rows    []row
	held    map[string]int
	retries map[string]int
	closed  bool
	aborts  int
}

type row struct {
	item string
	at   time.Time
}

func (d design) build(c queuetest.Config) (queuetest.Ops, error) {
	q := &table{design: d, changed: make(chan struct{}), held: map[string]int{}, retries: map[string]int{}}
	return queuetest.Ops{
		Add:      func(item string) { q.change(func() { q.insert(item, 0) }) },
		AddAfter: func(item string, wait time.Duration) { q.change(func() { q.insert(item, wait) }) },
		AddRateLimited: func(item string) {
			q.change(func() { q.insert(item, c.Backoff<<q.retries[item]); q.retries[item]++ })
		},
		Forget:            func(item string) { q.change(func() { delete(q.retries, item) }) },
		Get:               q.get,
		Done:              func(item string) { q.change(func() { q.makeOptional(item) }) },
		Len:               q.length,
		ShutDown:          func() { q.change(func() { q.close(); q.aborts++ }) },
		ShutDownWithDrain: q.drain,
	}, nil
}

func (q *table) change(f func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	f()
	q.broadcast()
}

func (q *table) broadcast() {
	close(q.changed)
	q.changed = make(chan struct{})
}

// await returns once done, which is called under the lock, reports true.
func (q *table) await(done func() bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !done() {
		changed, wait := q.changed, time.Hour
		for _, r := range q.rows {
			if !r.ready() {
				wait = min(wait, time.Until(r.at))
			}
		}
		if q.poll > 0 {
			changed, wait = nil, q.poll
		}
		q.mu.Unlock()
		timer := time.NewTimer(wait)
		select {
		case <-changed:
		case <-timer.C:
		}
		timer.Stop()
		q.mu.Lock()
	}
	q.broadcast()
}

func (r row) ready() bool { return time.Until(r.at) <= 0 }

func (q *table) insert(item string, wait time.Duration) {
	added := row{item, time.Now().Add(wait)}
	switch i := slices.IndexFunc(q.rows, func(r row) bool { return r.item == item }); {
	case q.closed:
	case !q.oneEntry || i < 0:
		q.rows = append(q.rows, added)
	case added.at.Before(q.rows[i].at):
		q.rows[i] = added
	}
}

func (q *table) makeOptional(item string) {
	q.held[item]--
	if q.held[item] == 0 {
		delete(q.held, item)
	}
}

func (q *table) get() (item string, shutDown bool) {
	q.await(func() bool {
		for i, r := range slices.Backward(q.rows) {
			if r.ready() && (q.shares || q.held[r.item] == 0) {
				item = r.item
				q.take(i)
				return true
			}
		}
		shutDown = q.closed && len(q.rows) == 0
		return shutDown
	})
	return item, shutDown
}

func (q *table) take(i int) {
	item := q.rows[i].item
	q.held[item]++
	q.rows = slices.Delete(q.rows, i, i+1)
	q.rows = slices.DeleteFunc(q.rows, func(r row) bool { return !q.keepsDuplicates && r.item == item && r.ready() })
}

func (q *table) length() (n int) {
	q.change(func() {
		seen := map[string]bool{}
		for _, r := range q.rows {
			if q.keepsDuplicates || !seen[r.item] {
				n++
			}
			seen[r.item] = true
		}
	})
	return n
}

func (q *table) close() {
	q.closed = true
	q.rows = slices.DeleteFunc(q.rows, func(r row) bool { return q.drops || !r.ready() })
}

func (q *table) drain() {
	var aborts int
	q.change(func() { q.close(); aborts = q.aborts })
	q.await(func() bool {
		done := len(q.held) == 0 && (q.drains == queuetest.ForHeld || len(q.rows) == 0)
		return done || q.drains == queuetest.ForNothing || q.aborts > aborts && !q.stubborn
	})
}

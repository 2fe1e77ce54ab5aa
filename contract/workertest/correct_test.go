package workertest_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/contract/workertest"
)

// These pools are all correct, each written a different way.

var errClosed, errFull = errors.New("closed"), errors.New("full")

// lockedChannel holds a mutex while Submit blocks and while Close waits, which
// stops virtual time for the next caller.
func lockedChannel(queue int) func(context.Context, workertest.Config) (workertest.Ops, error) {
	return func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
		var mu sync.Mutex
		var workers sync.WaitGroup
		tasks, closed := make(chan func(), queue), false
		for range c.Size {
			workers.Go(func() {
				for task := range tasks {
					task()
				}
			})
		}
		return workertest.Ops{
			Submit: func(task func()) error {
				mu.Lock()
				defer mu.Unlock()
				if closed {
					return errClosed
				}
				tasks <- task
				return nil
			},
			Close: func() {
				mu.Lock()
				defer mu.Unlock()
				closed = true
				close(tasks)
				workers.Wait()
			},
		}, nil
	}
}

// refusing starts a goroutine for each task that gets a slot, and has no Close.
func refusing(_ context.Context, c workertest.Config) (workertest.Ops, error) {
	slots := make(chan struct{}, c.Size)
	return workertest.Ops{Submit: func(task func()) error {
		select {
		case slots <- struct{}{}:
		default:
			return errFull
		}
		go func() {
			defer func() { _ = recover(); <-slots }()
			task()
		}()
		return nil
	}}, nil
}

// polling looks for a slot every 100ms, and stops only with its context.
func polling(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
	inner, err := refusing(ctx, c)
	return workertest.Ops{Submit: func(task func()) error {
		for ctx.Err() == nil {
			if inner.Submit(task) == nil {
				return nil
			}
			time.Sleep(100 * time.Millisecond)
		}
		return ctx.Err()
	}}, err
}

// group takes no task once it is waited for, and then passes on a task's panic.
func group(_ context.Context, c workertest.Config) (workertest.Ops, error) {
	var running sync.WaitGroup
	var caught atomic.Value
	slots := make(chan struct{}, c.Size)
	return workertest.Ops{
		Submit: func(task func()) error {
			slots <- struct{}{}
			running.Go(func() {
				defer func() {
					if v := recover(); v != nil {
						caught.Store(fmt.Sprint("a task panicked: ", v))
					}
					<-slots
				}()
				task()
			})
			return nil
		},
		Close: func() {
			running.Wait()
			close(slots)
			if v := caught.Load(); v != nil {
				panic(v)
			}
		},
	}, nil
}

// A stack runs its newest task first, and panics at a Submit after Close.
type stack struct {
	mu         sync.Mutex
	tasks      []func()
	size, busy int
	closed     bool
	running    sync.WaitGroup
}

func stacking(onClose workertest.OnClose) func(context.Context, workertest.Config) (workertest.Ops, error) {
	return func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
		s := &stack{size: c.Size}
		return workertest.Ops{
			Submit: func(task func()) error {
				s.change(func() {
					if s.closed {
						panic(errClosed)
					}
					s.tasks = append(s.tasks, task)
				})
				return nil
			},
			Resize: func(n int) { s.change(func() { s.size = n }) },
			Close: func() {
				s.change(func() {
					s.closed = true
					if onClose != workertest.Drain {
						s.tasks = nil
					}
				})
				if onClose != workertest.NoWait {
					s.running.Wait()
				}
			},
		}, nil
	}
}

// change calls f under the lock, and then starts whatever fits.
func (s *stack) change(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	for ; s.busy < s.size && len(s.tasks) > 0; s.busy++ {
		task := s.tasks[len(s.tasks)-1]
		s.tasks = s.tasks[:len(s.tasks)-1]
		s.running.Go(func() {
			defer s.change(func() { s.busy-- })
			defer func() { _ = recover() }()
			task()
		})
	}
}

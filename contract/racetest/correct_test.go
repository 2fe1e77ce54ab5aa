package racetest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract/racetest"
)

// The standard library keeps its promises in any order, so every alarm here is false.
func TestCorrectCodeHolds(t *testing.T) {
	for _, target := range []racetest.Target{
		{Name: "context-tree", Run: contextTree},
		{Name: "context-after-func", Run: contextAfterFunc},
		{Name: "first-error", Run: firstError},
		{Name: "once", Run: once},
		{Name: "cond", Run: cond},
		{Name: "sync-map", Run: syncMap},
		{Name: "io-pipe", Run: ioPipe},
		{Name: "net-pipe", Run: netPipe},
		{Name: "iter-pull", Run: iterPull},
		{Name: "timer-stop", Run: timerStop},
		{Name: "yielding-wait", Run: func() error { return busyWait(runtime.Gosched) }},
		{Name: "busy-wait", Run: func() error { return busyWait(func() {}) }},
	} {
		t.Run(target.Name, func(t *testing.T) { wantHeld(t, target) })
	}
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %v, want %v", what, got, want)
	}
	return nil
}

func contextTree() error {
	parent, cancel := context.WithCancel(context.Background())
	var child context.Context
	together(cancel, func() {
		var stop func()
		child, stop = context.WithTimeout(parent, time.Second)
		defer stop()
		<-child.Done()
	})
	err := child.Err()
	return expect("whether it has ended", errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded), true)
}

func contextAfterFunc() error {
	ctx, cancel := context.WithCancel(context.Background())
	var ends atomic.Int64
	ended := make(chan struct{})
	end := func() { ends.Add(1); close(ended) }
	stop := context.AfterFunc(ctx, end)
	together(cancel, func() {
		if stop() {
			end()
		}
	})
	<-ended
	return expect("the count of ends", ends.Load(), 1)
}

// firstError is how errgroup is used: one failure cancels the rest.
func firstError() error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	wait := func() { <-ctx.Done(); cancel(ctx.Err()) }
	together(wait, func() { cancel(io.ErrNoProgress) }, wait)
	return expect("the cause", context.Cause(ctx), io.ErrNoProgress)
}

func once() error {
	var calls, sum atomic.Int64
	get := sync.OnceValue(func() int64 { time.Sleep(time.Second); return calls.Add(1) })
	use := func() { sum.Add(get()) }
	together(use, use, use)
	return expect("the sum", sum.Load(), 3)
}

func cond() error {
	var mu sync.Mutex
	changed, turn := sync.NewCond(&mu), 0
	take := func(mine int) func() {
		return func() {
			mu.Lock()
			defer mu.Unlock()
			for turn != mine {
				changed.Wait()
			}
			turn++
			changed.Broadcast()
		}
	}
	together(take(2), take(1), take(0))
	return expect("the turn", turn, 3)
}

func syncMap() error {
	var m sync.Map
	var stored atomic.Int64
	claim := func() {
		if _, loaded := m.LoadOrStore("key", true); !loaded {
			stored.Add(1)
		}
	}
	together(claim, claim, claim)
	return expect("the count of stores", stored.Load(), 1)
}

func ioPipe() error {
	r, w := io.Pipe()
	go func() {
		var errs [2]error
		together(func() { _, errs[0] = io.WriteString(w, "ab") }, func() { _, errs[1] = io.WriteString(w, "cd") })
		w.CloseWithError(errors.Join(errs[:]...))
	}()
	got, err := io.ReadAll(r)
	return errors.Join(err, expect("whether writes stay whole", string(got) == "abcd" || string(got) == "cdab", true))
}

// netPipe has a deadline race with a write. Both ends must agree on who won.
func netPipe() error {
	a, b := net.Pipe()
	var read, written int
	err := a.SetDeadline(time.Now().Add(time.Second))
	together(func() { written, _ = b.Write([]byte("x")) }, func() {
		read, _ = a.Read(make([]byte, 1))
		err = errors.Join(err, a.Close())
	})
	return errors.Join(err, b.Close(), expect("the count read", read, written))
}

func iterPull() error {
	next, stop := iter.Pull(slices.Values([]int{1, 2, 3, 4}))
	defer stop()
	var mu sync.Mutex
	sum := 0
	add := func() {
		mu.Lock()
		defer mu.Unlock()
		n, _ := next()
		sum += n
	}
	together(add, add, add)
	return expect("the sum", sum, 6)
}

func timerStop() error {
	fired := make(chan struct{})
	if !time.AfterFunc(time.Second, func() { close(fired) }).Stop() {
		<-fired
		return nil
	}
	select {
	case <-fired:
		return errors.New("it fired, though Stop returned true")
	case <-time.After(time.Hour):
		return nil
	}
}

// busyWait is no spin, however slow the other goroutine is. The timer tempts a
// schedule to keep that one waiting.
func busyWait(pause func()) error {
	defer time.AfterFunc(time.Hour, func() {}).Stop()
	var ready atomic.Bool
	go func() { ready.Store(true) }()
	for !ready.Load() {
		pause()
	}
	return nil
}

package pool

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// A PanicError says that a callback panicked or called runtime.Goexit.
type PanicError struct {
	// Callback names it, such as "Create".
	Callback string
	// Value is what it panicked with, and nil for Goexit.
	Value any
	Stack []byte
}

func (e *PanicError) Error() string {
	if e.Value == nil {
		return "pool: " + e.Callback + " called runtime.Goexit"
	}
	return fmt.Sprintf("pool: %s panicked: %v", e.Callback, e.Value)
}

// call runs a callback, and returns a *PanicError if it did not return.
func (p *Pool[K, R]) call(name string, f func()) error {
	failure := isolate(name, f)
	if failure == nil {
		return nil
	}
	if p.config.OnPanic == nil || isolate("OnPanic", func() { p.config.OnPanic(failure) }) != nil {
		slog.Error(failure.Error(), "stack", string(failure.Stack))
	}
	return failure
}

// isolate gives f a goroutine of its own, because nothing else contains a Goexit.
func isolate(name string, f func()) *PanicError {
	done := make(chan *PanicError, 1)
	go func() {
		returned := false
		defer func() {
			if !returned {
				done <- &PanicError{Callback: name, Value: recover(), Stack: debug.Stack()}
			}
			close(done)
		}()
		f()
		returned = true
	}()
	return <-done
}

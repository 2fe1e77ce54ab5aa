package puddle_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/puddle"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// In v1.1.3, a CreateResource that finds the pool closed after its constructor returns with the lock held.
func TestStressCloseDuringCreateResource(t *testing.T) {
	rare.Stress(t, func(int) bool {
		making, closed := make(chan struct{}), make(chan struct{})
		p := puddle.NewPool(func(context.Context) (any, error) { close(making); <-closed; return 0, nil }, func(any) {}, 1)
		done := make(chan struct{})
		go func() {
			_ = p.CreateResource(t.Context())
			p.Stat()
			close(done)
		}()
		<-making
		p.Close()
		close(closed)
		select {
		case <-done:
			return false
		case <-time.After(rare.Patience):
			return true
		}
	})
}

// What pool.no-crash reports: CreateResource
// adds, without the lock, to a WaitGroup that Close is about to return from.
func TestStressCreateResourcePanicsClose(t *testing.T) {
	rare.Stress(t, func(round int) bool {
		var making sync.WaitGroup
		making.Add(2)
		made := make(chan struct{})
		p := puddle.NewPool(func(context.Context) (any, error) { making.Done(); <-made; return 0, nil }, func(any) {}, 2)
		for range 2 {
			go func() { _ = p.CreateResource(t.Context()) }()
		}
		making.Wait()
		var cause string
		rare.Overlap(round, func() { close(made) }, func() { cause = rare.PanicOf(p.Close) })()
		return strings.Contains(cause, "WaitGroup is reused")
	})
}

package puddle_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/puddle"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// What pool.within-size reports, shown without the framework. Version 2 has the fix.
func TestFindingCreateResourceIgnoresTheSize(t *testing.T) {
	p := puddle.NewPool(func(context.Context) (any, error) { return 0, nil }, func(any) {}, 1)
	defer p.Close()
	for range 3 {
		if err := p.CreateResource(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if n := p.Stat().TotalResources(); n != 3 {
		t.Errorf("a pool of 1 has %d resources; the finding says 3", n)
	}
}

// What pool.no-crash reports: CreateResource
// adds, without the lock, to a WaitGroup that Close is about to return from.
func TestFindingCreateResourcePanicsClose(t *testing.T) {
	rare.Seek(t, func(round int) bool {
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

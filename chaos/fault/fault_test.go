package fault_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/shakedown/shakedown/chaos/fault"
)

func ExamplePoint() {
	fault.Point(context.Background(), "validate") // in production: nothing

	ctx := fault.WithHook(context.Background(), func(name string) { fmt.Println("reached", name) })
	fault.Point(ctx, "validate")
	// Output: reached validate
}

func TestPointDoesNotAllocate(t *testing.T) {
	ctx := t.Context()
	if n := testing.AllocsPerRun(100, func() { fault.Point(ctx, "validate") }); n != 0 {
		t.Errorf("got %v allocations, want none", n)
	}
}

// Run it alone, with -run '^$': a process that has had a hook is in an experiment.
func BenchmarkPoint(b *testing.B) {
	ctx := b.Context()
	for b.Loop() {
		fault.Point(ctx, "validate")
	}
}

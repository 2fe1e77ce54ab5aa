package puddle_test

import (
	"context"
	"testing"

	"github.com/jackc/puddle"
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

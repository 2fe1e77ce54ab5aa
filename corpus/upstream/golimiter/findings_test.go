package golimiter_test

import (
	"testing"
	"time"

	"github.com/sethvargo/go-limiter/memorystore"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// What limiter.within-rate reports, shown without the framework. The sweep finds a bucket
// idle, unlocks it and deletes it, so what was taken in between is forgotten. A window
// then begins before the one that had its token taken has ended.
func TestFindingTheSweepForgetsATake(t *testing.T) {
	const interval = 20 * time.Microsecond
	store, err := memorystore.New(&memorystore.Config{Tokens: 1, Interval: interval, SweepMinTTL: interval, SweepInterval: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = store.Close(t.Context()) }()
	var lastEnd uint64
	rare.Seek(t, func(int) bool {
		for {
			_, _, end, ok, err := store.Take(t.Context(), "client")
			if err != nil {
				t.Fatal(err)
			}
			if ok {
				overlaps := end-uint64(interval) < lastEnd
				lastEnd = end
				return overlaps
			}
		}
	})
}

package interval_test

import (
	"fmt"
	"log"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/impl/interval"
)

func ExampleBackoff() {
	b, err := interval.NewBackoff(interval.BackoffConfig{Base: time.Second, Max: 5 * time.Second})
	if err != nil {
		log.Fatal(err)
	}
	for range 4 {
		fmt.Println(b.Next())
	}
	// Output:
	// 1s true
	// 2s true
	// 4s true
	// 5s true
}

func TestBackoffSaturates(t *testing.T) {
	b, err := interval.NewBackoff(interval.BackoffConfig{Base: 1, Factor: 1.1, Jitter: 1, JitterMode: interval.Additive})
	if err != nil {
		t.Fatal(err)
	}
	for attempt := range 10_000 {
		if d, ok := b.Next(); !ok || d < 1 || attempt > 500 && d != interval.Forever {
			t.Fatalf("delay %d is %v, %v", attempt, d, ok)
		}
	}
}

func TestBadBackoffConfigs(t *testing.T) {
	for want, c := range map[string]interval.BackoffConfig{
		"Base is 0s":      {},
		"Max is 1ns":      {Base: 2, Max: 1},
		"Factor is NaN":   {Base: 1, Factor: math.NaN()},
		"Jitter is 2":     {Base: 1, Jitter: 2},
		"JitterMode is 3": {Base: 1, JitterMode: 3},
		"Budget is -1ns":  {Base: 1, Budget: -1},
	} {
		if _, err := interval.NewBackoff(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

package sim_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shakedown/shakedown/internal/sim"
)

func TestOnTheStockRuntimeAWaitForALockIsOnlyAStall(t *testing.T) {
	needStock(t)
	var mu sync.Mutex
	mu.Lock()
	line := nextLine()
	end := run(t, func(*sim.World) { mu.Lock() })
	mu.Unlock()
	wantEnding(t, end, "stall")
	wantText(t, end.Stall.Why, "waits for a lock", line, "stock runtime")
	if end.Stall.Spin || end.Spinning {
		t.Errorf("a blocked goroutine is said to spin: %+v", end)
	}
}

func TestOnTheStockRuntimeABusyLoopIsOnlyAStall(t *testing.T) {
	needStock(t)
	var stop atomic.Bool
	defer stop.Store(true)
	end := run(t, func(*sim.World) {
		for !stop.Load() {
			continue
		}
	})
	wantEnding(t, end, "stall")
	wantText(t, end.Stall.Why, "stays busy", "stock_test.go:")
	if !end.Stall.Spin || !end.Spinning {
		t.Errorf("the loop is not said to spin: %+v", end)
	}
}

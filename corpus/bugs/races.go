package bugs

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/contract/racetest"
)

func races() []Specimen {
	race := func(name, breaks, flaw string, run func() error) Specimen {
		return Specimen{Flaw: flaw, Breaks: "race." + breaks, Target: racetest.Target{Name: name, Run: run}}
	}
	return []Specimen{
		race("lost-update", "returns-nil", "It loads a counter and then stores it.", lostUpdate),
		race("closed-twice", "no-crash", "It looks whether a channel is closed, and then closes it.", closedTwice),
		race("unguarded-map", "no-crash", "It writes to a map under a read lock.", unguardedMap),
		race("crossed-locks", "no-deadlock", "Two transfers take their locks in opposite orders.", crossedLocks),
		race("overshot-count", "no-spin", "It waits in a loop for a count that another goroutine may take past the mark.", overshotCount),
		race("abandoned-reply", "no-goroutine-leak", "After a timeout, no one takes the reply from its unbuffered channel.", abandonedReply),
	}
}

// both calls the functions at once, and waits for them.
func both(f, g func()) {
	var wg sync.WaitGroup
	wg.Go(f)
	wg.Go(g)
	wg.Wait()
}

func lostUpdate() error {
	var n int64
	add := func() { atomic.StoreInt64(&n, atomic.LoadInt64(&n)+1) }
	both(add, add)
	if n != 2 {
		return fmt.Errorf("it counted %d, want 2", n)
	}
	return nil
}

func closedTwice() error {
	done := make(chan struct{})
	stop := func() {
		select {
		case <-done:
		default:
			close(done)
		}
	}
	both(stop, stop)
	return nil
}

func unguardedMap() error {
	var mu sync.RWMutex
	hits := map[string]int{}
	hit := func() {
		mu.RLock()
		defer mu.RUnlock()
		hits["/"]++
	}
	both(hit, hit)
	return nil
}

func crossedLocks() error {
	var a, b sync.Mutex
	transfer := func(from, to *sync.Mutex) func() {
		return func() {
			from.Lock()
			defer from.Unlock()
			to.Lock()
			defer to.Unlock()
		}
	}
	both(transfer(&a, &b), transfer(&b, &a))
	return nil
}

func overshotCount() error {
	var arrived atomic.Int32
	both(func() {
		arrived.Add(1)
		for arrived.Load() != 1 {
			continue
		}
	}, func() { arrived.Add(1) })
	return nil
}

func abandonedReply() error {
	reply := make(chan string)
	go func() { reply <- "pong" }()
	select {
	case <-reply:
	case <-time.After(time.Second):
	}
	return nil
}

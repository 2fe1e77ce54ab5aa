// Package racetest runs any concurrent function under schedule after schedule.
//
//	props.Check(t, racetest.Target{Name: "cache", Run: func() error {
//		c := cache.New()
//		var wg sync.WaitGroup
//		wg.Go(func() { c.Add("a") })
//		wg.Go(func() { c.Add("a") })
//		wg.Wait()
//		if n := c.Len(); n != 1 {
//			return fmt.Errorf("it holds %d entries, want 1", n)
//		}
//		return nil
//	}})
//
// Time is virtual. A goroutine may be as slow as it likes, so a timer can fire while
// one could still run.
package racetest

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Target is a concurrent function to check. Name and Run are required.
type Target struct {
	Name string
	// Run builds what it tests, uses it from several goroutines, and shuts it down. It
	// returns an error if the outcome is wrong. It is called many times.
	Run func() error
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	// MaxDelay, if set, is the longest that goroutines are kept from running, in all,
	// in one call of Run. Set it below a timeout that Run takes for an error.
	MaxDelay time.Duration
}

var (
	opRun = &contract.Op{Name: "run"}

	returnsNil = &contract.Invariant{Name: "race.returns-nil", Guarantee: "Run returns nil, in whatever order its goroutines run."}

	errExited = errors.New("its goroutine ended, as by runtime.Goexit")
)

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	switch {
	case t.Run == nil:
		return nil, fmt.Errorf("race %q: it needs a Run function", t.Name)
	case t.MaxDelay < 0:
		return nil, fmt.Errorf("race %q: its MaxDelay is %v, want 0 or more", t.Name, t.MaxDelay)
	}
	return &contract.Spec{
		Name:       t.Name,
		Contract:   "race",
		Invariants: []*contract.Invariant{returnsNil},
		Waive:      t.Waive,
		Ops:        []*contract.Op{opRun},
		Shutdown:   opRun,
		DrawSteps:  func(*contract.Gen) []contract.Step { return []contract.Step{opRun.With()} },
		Play:       t.play,
		MaxDelay:   cmp.Or(t.MaxDelay, contract.Horizon/10),
	}, nil
}

func (t Target) play(run contract.Run) {
	for range run.Steps() {
		done := make(chan error, 1)
		run.Go(func() {
			run.Name("Run")
			defer close(done)
			done <- t.Run()
		})
		err, returned := <-done
		if !returned {
			// After a panic this counts for nothing, as no-crash says more.
			run.Settle()
			err = errExited
		}
		run.Check(returnsNil, err == nil, "Run returned an error: %v", err)
		run.Closed()
	}
}

package pooltest_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

// impatient makes a resource for each caller, and fails one who has waited for timeout. With
// wakes false, a Create that fails frees its place, but only for those who come later.
func impatient(timeout time.Duration, wakes bool) pooltest.Target {
	build := func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		announced, silent := make(chan struct{}, c.Size), make(chan struct{}, c.Size)
		for range c.Size {
			announced <- struct{}{}
		}
		return pooltest.Ops{Acquire: func(ctx context.Context, _ pooltest.Request) (pooltest.Lease, error) {
			select {
			case <-silent:
			default:
				select {
				case <-announced:
				case <-ctx.Done():
					return pooltest.Lease{}, ctx.Err()
				case <-time.After(timeout):
					return pooltest.Lease{}, errors.New("timed out")
				}
			}
			r, err := h.Create(ctx, "")
			switch {
			case err == nil:
				return pooltest.Lease{Resource: r, Release: func() { h.Destroy(r); announced <- struct{}{} }}, nil
			case wakes:
				announced <- struct{}{}
			default:
				silent <- struct{}{}
			}
			return pooltest.Lease{}, err
		}}, nil
	}
	return pooltest.Target{Name: "impatient", New: build, Takes: pooltest.SizeOnly, RefusesWhenFull: true}
}

func TestAShortTimeoutDoesNotHideAStrandedWaiter(t *testing.T) {
	const name = "pool.no-stranded-waiter"
	for about, c := range map[string]struct {
		target pooltest.Target
		want   contract.Verdict
	}{
		"correct":          {impatient(2*time.Second, true), contract.Held},
		"hidden by 2s":     {impatient(2*time.Second, false), contract.Inconclusive},
		"shown by an hour": {impatient(time.Hour, false), contract.Violated},
	} {
		t.Run(about, func(t *testing.T) {
			t.Parallel()
			if got := props.Search(t, c.target, props.Effort(0.3), props.Until(name)).Result(name); got.Verdict != c.want {
				t.Errorf("got %v, want it %v", got, c.want)
			}
		})
	}
}

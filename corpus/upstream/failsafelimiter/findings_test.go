package failsafelimiter_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/failsafe-go/failsafe-go/ratelimiter"
)

// What limiter.within-rate reports, shown without the framework. A wait leaves the
// limiter in debt, and it is then paid for every idle period, with no cap.
func TestFindingBurstyLimiterSavesUpAfterAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := ratelimiter.NewBursty[any](1, 20*time.Millisecond)
		for range 2 { // the second waits
			if err := l.AcquirePermit(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(time.Second)
		admitted := 0
		for range 100 {
			if l.TryAcquirePermit() {
				admitted++
			}
		}
		if admitted != 50 {
			t.Errorf("a limiter of 1 in 20ms admitted %d at once; the finding says 50", admitted)
		}
	})
}

// What limiter.within-rate reports of both limiters. The wait for a permit overflows once
// the queue is 292 years long, and the next caller goes ahead of them all.
func TestFindingALongQueueOverflows(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, l := range map[string]ratelimiter.RateLimiter[any]{
		"smooth": ratelimiter.NewSmoothWithMaxRate[any](year),
		"bursty": ratelimiter.NewBursty[any](1, year),
	} {
		for range 293 {
			l.ReservePermit()
		}
		if wait := l.ReservePermit(); wait > 0 {
			t.Errorf("a %s limiter of 1 a year has its 294th caller wait %v; the finding says not at all", name, wait)
		}
	}
}

package older_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/failsafe-go/failsafe-go"
	"github.com/failsafe-go/failsafe-go/retrypolicy"
)

// What backoff.within-budget reports, shown without the framework: each attempt
// restarts the clock that WithMaxDuration reads.
func TestFindingMaxDurationNeverEndsTheRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := retrypolicy.Builder[any]().WithMaxRetries(60).WithDelay(time.Second).WithMaxDuration(5 * time.Second).Build()
		began := time.Now()
		_ = failsafe.Run(func() error { return errors.New("down") }, p)
		if got := time.Since(began); got != time.Minute {
			t.Errorf("with a limit of 5s it retried for %v; the finding says 1m", got)
		}
	})
}

package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sim"
)

const waiter = `goroutine 7 [sync.Mutex.Lock (durable), synctest bubble 3]:
internal/sync.runtime_SemacquireMutex(0xc000012345, 0x0, 0x1)
	/go/src/runtime/sema.go:95 +0x25
sync.(*Mutex).Lock(...)
	/go/src/sync/mutex.go:46
example.com/pool.(*Pool).Get(0xc000010000, {0x5f0e20, 0x7})
	/src/pool/pool.go:31 +0x4f
` + sched.Module + `internal/sim.Run(0x0)
	/src/shakedown/internal/sim/sim.go:90 +0x10
created by example.com/pool.New in goroutine 1
	/src/pool/new.go:12 +0x9a`

const onlyPlumbing = `goroutine 1 [chan receive, 2 minutes]:
testing.(*T).Run(0xc000003a40)
	/go/src/testing/testing.go:2005 +0x485`

func TestTidyKeepsEachOfTheTargetsStacksOnce(t *testing.T) {
	got := sim.Tidy(strings.Join([]string{"panic: on purpose", onlyPlumbing, waiter, strings.Replace(waiter, "goroutine 7", "goroutine 8", 1)}, "\n\n"))
	const want = `goroutine [sync.Mutex.Lock]:
  example.com/pool.(*Pool).Get
      /src/pool/pool.go:31
  created by example.com/pool.New
      /src/pool/new.go:12`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if site := sim.Site(got); site != "pool.go:31" {
		t.Errorf("the site is %q, want pool.go:31", site)
	}
}

func TestTidyBoundsALargeDump(t *testing.T) {
	var dump strings.Builder
	for g := range 100 {
		fmt.Fprintf(&dump, "goroutine %d [running]:\n%s\n", g, strings.Repeat(fmt.Sprintf("example.com/deep.f%d()\n\t/src/deep.go:1 +0x1\n", g), 100))
	}
	got := sim.Tidy(dump.String())
	if stacks, frames := strings.Count(got, "goroutine ["), strings.Count(got, "deep.go"); stacks != 6 || frames != 60 {
		t.Errorf("got %d stacks with %d frames in all, want 6 with 10 each", stacks, frames)
	}
}

func TestTidyTakesADumpThatIsCutAnywhere(t *testing.T) {
	for end := range len(waiter) {
		if got := sim.Tidy(waiter[:end]); strings.Contains(got, "0xc0") {
			t.Errorf("cut after %d bytes, it keeps an address:\n%s", end, got)
		}
	}
}

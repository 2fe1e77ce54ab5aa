// Package scheduled gives a test the scheduler's runtime, whichever way go test built it.
package scheduled

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/build"
	"github.com/shakedown/shakedown/internal/text/gotest"
)

const childEnv = "SHAKEDOWN_SCHEDULED_TEST"

var program = sync.OnceValues(func() (string, error) {
	if sched.On() {
		return os.Executable()
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return build.Twin(context.Background(), dir, os.Environ())
})

// Run calls test in a fresh process that has the scheduler, so it may leave goroutines
// blocked or spinning. That process runs t again from its start.
func Run(t *testing.T, test func()) {
	t.Helper()
	if os.Getenv(childEnv) != "" {
		test()
		return
	}
	path, err := program()
	if err != nil {
		t.Fatal("building with the scheduler: ", err)
	}
	cmd := exec.CommandContext(t.Context(), path, "-test.run="+gotest.Only(t.Name()), "-test.v", "-test.timeout=2m")
	cmd.Env = append(cmd.Environ(), childEnv+"=1", sched.PlayerEnv+"=1", "GORACE=atexit_sleep_ms=0")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Errorf("with the scheduler, it did not pass (%v):\n%s", err, out)
	}
}

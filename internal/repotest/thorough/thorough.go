// Package thorough separates this repository's slow proofs from its quick tests.
// A plain go test runs the quick ones, and .ci/run runs both.
package thorough

import (
	"os"
	"testing"

	"github.com/shakedown/shakedown/internal/settings"
)

const env = "SHAKEDOWN_THOROUGH"

// On reports whether the slow proofs are wanted. They are whenever a report is, as by runner
// check or the soak, so that no target in one is skipped or cut short.
func On() bool { return os.Getenv(env) != "" || os.Getenv(settings.Out) != "" }

// Only skips the test unless they are.
func Only(t testing.TB) {
	t.Helper()
	if !On() {
		t.Skip("slow: set " + env + "=1 to run it")
	}
}

// Package thorough separates this repository's slow proofs from its quick tests.
// A plain go test runs the quick ones, and .ci/run runs both.
package thorough

import (
	"os"
	"testing"
)

// Env is the variable that asks for the slow proofs.
const Env = "SHAKEDOWN_THOROUGH"

// On reports whether the slow proofs are wanted.
func On() bool { return os.Getenv(Env) != "" }

// Only skips the test unless they are.
func Only(t testing.TB) {
	t.Helper()
	if !On() {
		t.Skip("slow: set " + Env + "=1 to run it")
	}
}

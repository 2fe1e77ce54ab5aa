// Package workspace holds what the commands that work in a user's module share:
// the names that they look for, and a way to ask go and git.
package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Self is the path of this module.
const Self = "github.com/shakedown/shakedown"

// IsolatedDir is where runner init --isolated puts a module of tests.
const IsolatedDir = "shakedown"

// Output runs cmd in dir, and returns what it prints. If it fails, that is nothing,
// and the error has its complaint.
func Output(dir string, cmd *exec.Cmd) ([]byte, error) {
	cmd.Dir = dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%s failed (%w):\n%s", strings.Join(cmd.Args[:2], " "), err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// Go is [Output] for the go command.
func Go(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return Output(dir, exec.CommandContext(ctx, "go", args...))
}

package drive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// run runs a program to its end, or until ctx ends, and returns its output.
// Whatever it started ends with it. A fuzz test has a log, which sees all the output.
func run(ctx context.Context, dir string, env []string, log *fuzzLog, program string, args ...string) (string, error) {
	var output excerpt
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Stdout, cmd.Stderr = &output, &output
	cmd.WaitDelay = time.Second // a child of its own may keep the pipe open
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	if log != nil {
		both := io.MultiWriter(&output, log)
		cmd.Stdout, cmd.Stderr = both, both
		// Interrupted, the fuzzer stops its workers and keeps what they have found.
		cmd.WaitDelay = 3 * time.Second
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	err := cmd.Wait()
	_ = killGroup(cmd.Process) // as a rule, none of it is left
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return output.String(), err
}

// excerptBytes is how much is kept at each end of a program's output.
const excerptBytes = 4 << 10

// An excerpt keeps the start and the end of what is written to it, so that a
// test that logs all night costs no memory.
type excerpt struct {
	head, tail []byte
	omitted    int
}

func (e *excerpt) Write(p []byte) (int, error) {
	n := min(len(p), excerptBytes-len(e.head))
	e.head = append(e.head, p[:n]...)
	e.tail = append(e.tail, p[n:]...)
	if over := len(e.tail) - excerptBytes; over > 0 {
		e.tail = e.tail[over:]
		e.omitted += over
	}
	return len(p), nil
}

func (e *excerpt) String() string {
	var gap string
	if e.omitted > 0 {
		gap = fmt.Sprintf("\n... %d bytes left out ...\n", e.omitted)
	}
	return strings.TrimSpace(string(e.head) + gap + string(e.tail))
}

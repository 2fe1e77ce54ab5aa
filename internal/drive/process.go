package drive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// run runs a program to its end, or until ctx ends, and returns its output.
// Whatever it started ends with it. Unless watch is nil, it sees all the output.
func run(ctx context.Context, dir string, env []string, watch io.Writer, program string, args ...string) (string, error) {
	var output excerpt
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = dir, env
	cmd.Stdout = &output
	if watch != nil {
		cmd.Stdout = io.MultiWriter(&output, watch)
	}
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = time.Second // a child of its own may keep the pipe open
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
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

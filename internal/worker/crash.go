package worker

import (
	"regexp"
	"strings"
	"sync"

	"github.com/shakedown/shakedown/internal/sim"
)

// A tail keeps the end of what a process writes.
type tail struct {
	mu   sync.Mutex
	data []byte
}

const tailBytes = 256 << 10

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*tailBytes {
		t.data = append(t.data[:0], t.data[len(t.data)-tailBytes:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}

var crashLine = regexp.MustCompile(`(?m)^(panic: |fatal error: |WARNING: DATA RACE).*`)

// crash returns the cause of a worker's death and the stacks that go with it.
func crash(stderr string, exit error) (message, stacks string) {
	matches := crashLine.FindAllStringIndex(stderr, -1)
	if len(matches) == 0 {
		lines := strings.Split(strings.TrimSpace(stderr), "\n")
		message = "it ended the process"
		if exit != nil {
			message += " (" + exit.Error() + ")"
		}
		return message, strings.Join(lines[max(0, len(lines)-10):], "\n")
	}
	last := matches[len(matches)-1]
	message, rest := stderr[last[0]:last[1]], stderr[last[1]:]
	if strings.HasPrefix(message, "WARNING") {
		accesses, _, _ := strings.Cut(rest, "\n\nGoroutine ")
		return "data race", strings.TrimSpace(accesses)
	}
	return message, sim.Tidy(rest)
}

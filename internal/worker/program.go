package worker

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/build"
)

// startEnv is the environment that the go command gave, whatever a test has set since.
var startEnv = os.Environ()

// StartDir is the package's directory, wherever a test has moved to since.
var StartDir, _ = os.Getwd()

// ImportPath returns that of the package under test.
func ImportPath() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return strings.TrimSuffix(info.Path, ".test")
	}
	return ""
}

// A Program is what a [Process] runs.
type Program struct {
	Path string
	// Stock, if set, says why it has no scheduler.
	Stock string
}

// Self returns the running program. The reason is why it has no scheduler, should that be so.
func Self(stock string) Program {
	path, _ := os.Executable() // without one, starting a worker fails and says so
	if sched.On() {
		stock = ""
	}
	return Program{path, stock}
}

// Scheduled returns this test binary as it is with the scheduler, if that can be built.
var Scheduled = sync.OnceValue(func() Program {
	if sched.On() {
		return Self("")
	}
	notice := time.AfterFunc(3*time.Second, func() {
		announce("shakedown: building " + ImportPath() + " once more, with the scheduler. " +
			"As with -race, only the first build is slow. See runner flags for a way to build once.")
	})
	defer notice.Stop()
	path, err := build.Twin(context.Background(), StartDir, startEnv)
	if err != nil {
		fmt.Fprintln(os.Stderr, "shakedown:", OnStock(err.Error()))
		return Self(err.Error())
	}
	return Program{Path: path}
})

// OnStock warns that a search has no scheduler.
func OnStock(why string) string {
	return "searching on the stock runtime, which finds few races and decides no hang: " + why
}

// announce goes round the go command if it can, as that holds back a test's output.
func announce(text string) {
	to := os.Stderr
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		defer func() { _ = terminal.Close() }()
		to = terminal
	}
	_, _ = fmt.Fprintln(to, text)
}

package search

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/build"
)

// startEnv is the environment that the go command gave, whatever a test has set since.
var startEnv = os.Environ()

// A player is the program that workers run.
type player struct {
	path string
	// stock, if set, says why it has no scheduler.
	stock string
}

func self(stock string) player {
	path, _ := os.Executable() // without one, starting a worker fails and says so
	if sched.On() {
		stock = ""
	}
	return player{path, stock}
}

// scheduledPlayer returns this test binary as it is with the scheduler, if that can be built.
var scheduledPlayer = sync.OnceValue(func() player {
	if sched.On() {
		return self("")
	}
	notice := time.AfterFunc(3*time.Second, func() {
		announce("shakedown: building " + importPath() + " once more, with the scheduler. " +
			"As with -race, only the first build is slow. See runner flags for a way to build once.")
	})
	defer notice.Stop()
	path, err := build.Twin(context.Background(), startDir, startEnv)
	if err != nil {
		fmt.Fprintln(os.Stderr, "shakedown:", onStock(err.Error()))
		return self(err.Error())
	}
	return player{path: path}
})

func onStock(why string) string {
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

// hire decides where the search's scenarios are played.
func (s *search) hire() {
	var p player
	switch {
	case s.InProcess:
		if t := s.local.t; t != nil {
			s.local.test = testState(t, false)
		}
		s.stock = self("it is in the test's own process; see runner flags").stock
		return
	case s.Stock != "" || s.List || s.Target != "" && s.Target != s.plan.Name:
		p = self(s.Stock)
	default:
		p = scheduledPlayer()
	}
	s.worker, s.stock, s.began = &worker{program: p.path, call: s.call, plan: s.plan}, p.stock, time.Now()
}

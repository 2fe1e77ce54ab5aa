package sched_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/simnet"
	"github.com/shakedown/shakedown/props"
)

// A host records what it is asked.
type host struct{ asked chan string }

func (h host) Exit(status int) {
	h.asked <- fmt.Sprint("exit ", status)
	runtime.Goexit()
}

func (h host) Print(text []byte) bool {
	h.asked <- string(text)
	return true
}

func (h host) Getenv(key string) (string, bool)     { return "simulated", key == "HOME" }
func (h host) Path(string) string                   { return os.DevNull }
func (h host) Notify(chan<- os.Signal, []os.Signal) { h.asked <- "notify" }

func (h host) Route(_ *http.Transport, req *http.Request) http.RoundTripper {
	h.asked <- "route " + req.URL.Path
	return nil
}

func (h host) Wrap(next http.Handler) http.Handler {
	h.asked <- "wrap"
	return next
}

// inProcess runs f in a process, and checks what that asks of its host.
func inProcess(t *testing.T, f func(*sched.Process) error, want ...string) {
	props.Check(t, racetest.Target{Name: "process", MaxDelay: time.Nanosecond, Run: func() error {
		h := host{make(chan string, 10)}
		p := &sched.Process{Host: h}
		was := sched.Enter(p)
		err := f(p)
		sched.Enter(was)
		time.Sleep(time.Minute)
		var got []string
		for len(h.asked) > 0 {
			got = append(got, <-h.asked)
		}
		if err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("it asked %q, want %q", got, want)
		}
		return err
	}}, props.Effort(0.01), props.Corpus(t.TempDir()))
}

func TestWhatAProcessStartsBelongsToIt(t *testing.T) {
	inProcess(t, func(*sched.Process) error {
		go func() {
			fmt.Fprint(os.Stderr, "last words")
			time.AfterFunc(time.Second, func() { os.Exit(3) })
		}()
		return nil
	}, "last words", "exit 3")
}

func TestAProcessHasASystemOfItsOwn(t *testing.T) {
	inProcess(t, func(*sched.Process) error {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		if home := os.Getenv("HOME"); home != "simulated" {
			return fmt.Errorf("its HOME is %s", home)
		}
		_, errStat := os.Stat("absent")
		_, errRead := os.ReadFile("absent")
		return errors.Join(errStat, errRead)
	}, "notify")
}

func TestAProcessHasItsRequestsRouted(t *testing.T) {
	inProcess(t, func(*sched.Process) error {
		server := httptest.NewServer(http.NotFoundHandler())
		defer server.Close()
		resp, err := server.Client().Get(server.URL + "/here")
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}, "route /here", "wrap")
}

func TestAProcessThatHasEndedCanHarmNothing(t *testing.T) {
	inProcess(t, func(p *sched.Process) error {
		if _, err := net.Listen("tcp", ":80"); err != nil {
			return err
		}
		sched.EndProcess(p)
		simnet.Kill(p)
		go panic("as it runs down")
		go spin()
		if _, err := net.Listen("tcp", ":81"); err == nil {
			return errors.New("it can still listen")
		}
		sched.Enter(nil)
		successor, err := net.Listen("tcp", ":80")
		if err != nil {
			return err
		}
		return successor.Close()
	})
}

func spin() {
	closed := make(chan struct{})
	close(closed)
	for {
		<-closed
	}
}

var onlyOnce = make(chan struct{})

func TestEachProcessMayCloseAPackageLevelChannelOnce(t *testing.T) {
	inProcess(t, func(*sched.Process) (err error) {
		close(onlyOnce)
		defer func() {
			if recover() == nil {
				err = errors.New("it closed the channel twice")
			}
		}()
		close(onlyOnce)
		return nil
	})
}

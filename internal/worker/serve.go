package worker

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/report"
)

// A worker reads JSON from its standard input. It shares its standard output
// with whatever the test prints, so its own lines begin with a marker.
const (
	workerEnv = "SHAKEDOWN_WORKER"
	marker    = "\x1eshakedown "
	// earlyMarker begins a finding that is sent at once, in case a crash follows.
	earlyMarker = "\x1efinding "
)

// earlyFormat is what follows: the number of the scenario or the retry, and the finding. It
// is written inside the bubble, where the locks of package json would be places to pause.
const earlyFormat = earlyMarker + "%d %q %q %d %d\n"

// A greeting answers a worker that has arrived at a call.
type greeting struct {
	// Progress, if set, says that this is the call to serve. It names the file in
	// which to keep the number of the current scenario, which outlives a crash.
	Progress string
	// Result is what the call returned, otherwise.
	Result *report.Report
}

var (
	isChild  = os.Getenv(workerEnv) != ""
	toParent = os.Stdout
	inbox    = make(chan json.RawMessage)
	// serving keeps parallel tests from mixing up their greetings.
	serving sync.Mutex
)

func init() {
	if isChild {
		// What this process starts is no worker of ours.
		_, _ = os.Unsetenv(workerEnv), os.Unsetenv(sched.PlayerEnv)
		go listen(os.Stdin)
	}
}

// IsChild reports whether this process was started to play scenarios for another.
func IsChild() bool { return isChild }

// listen ends the process once its parent has gone, whatever the target is doing.
func listen(in *os.File) {
	for dec := json.NewDecoder(in); ; {
		var message json.RawMessage
		if dec.Decode(&message) != nil {
			close(inbox)
			time.Sleep(exitGrace)
			os.Exit(1)
		}
		inbox <- message
	}
}

func receive[T greeting | Request](into *T) bool {
	message, ok := <-inbox
	return ok && json.Unmarshal(message, into) == nil
}

func send[T Call | Response](message T) bool {
	data, err := json.Marshal(message)
	if err == nil {
		_, err = fmt.Fprintf(toParent, "\n%s%s\n", marker, data)
	}
	return err == nil
}

// Serve returns the result of a call that is on the way to the one to serve. At
// that one it serves, and then skips the rest of the test, so that clean-ups run.
func Serve(c Call, l *Local) *report.Report {
	serving.Lock()
	defer serving.Unlock()
	if inMapOrder(c) {
		l.T.Fatalf("the test has several targets named %q in a loop over a map, whose order differs between processes: "+
			"give each a subtest of its own", c.Target)
	}
	var g greeting
	if !send(c) || !receive(&g) {
		l.T.SkipNow()
	}
	if g.Progress == "" {
		return g.Result
	}
	progress, err := os.OpenFile(g.Progress, os.O_RDWR, 0)
	if err != nil {
		l.T.Fatal(err)
	}
	defer func() { _ = progress.Close() }()
	keep, err := keepNumberIn(progress)
	if err != nil {
		l.T.Fatal(err)
	}
	var number int64
	l.starting = func(n int64) { keep(n); number = n }
	l.found = func(f play.Finding) {
		_, _ = fmt.Fprintf(toParent, "\n"+earlyFormat, number, f.Invariant, f.Message, int64(f.At), f.Step)
	}
	l.test = testState(l.T, true)
	debug.SetMaxStack(16 << 20) // endless recursion fails in milliseconds, not seconds
	// A heap this small would be collected every few hundred scenarios. Pages that
	// are never touched put that off, and take no memory themselves.
	defer runtime.KeepAlive(make([]byte, 12<<20))
	for {
		var req Request
		if !receive(&req) || !send(l.Do(req)) {
			l.T.SkipNow()
		}
	}
}

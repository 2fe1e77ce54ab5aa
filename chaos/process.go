package chaos

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/simnet"
)

// restartDelay is how long a kubelet waits to start a container again, and crashDelay how long
// the service is down after a crash at a write.
const restartDelay, crashDelay = 10 * time.Second, time.Second

// An instance is the service from one start to its end. Under the scheduler it is a process too, and its
// exported methods stand in for that process's operating system.
type instance struct {
	world   *world
	process sched.Process
	// ctx is the context that Start gets, and life ends only with the instance.
	ctx, life    context.Context
	cancel, kill context.CancelFunc

	// These need the world's lock.
	unserve     func()
	listeners   []chan<- os.Signal
	up, crashed bool
	// stopping says that it has been asked to stop, and exited that a goroutine of its own has called os.Exit.
	stopping, exited bool
}

func (w *world) newInstance() *instance {
	in := &instance{world: w}
	in.process.Host = in
	in.life, in.kill = context.WithCancel(fault.WithHook(w.ctx, w.point))
	in.ctx, in.cancel = context.WithCancel(in.life)
	w.locked(func() { w.instance, w.instances = in, append(w.instances, in) })
	return in
}

// launch starts the service, after a delay.
func (w *world) launch(delay time.Duration) *instance {
	in := w.newInstance()
	defer sched.Enter(sched.Enter(nil))
	go func() {
		if delay == 0 || w.pause(in.ctx, delay) {
			in.start()
		}
	}()
	return in
}

func (in *instance) start() {
	w := in.world
	w.run.Name("service")
	w.run.Spend(startCost)
	again := w.starts.Add(1) > 1
	w.freshGlobals()
	sched.Enter(&in.process)
	if again && w.is(func() bool { return w.fired == 0 }) {
		defer in.excusePanic()
	}
	if w.Main != nil {
		w.locked(func() { in.up = true })
		w.Main()
		in.exit(errors.New("its Main returned"))
		return
	}
	handler, err := w.Start(in.ctx, w.env(link{instance: in, faultyHTTP: true, faultyAPI: true}))
	if err != nil {
		in.exit(fmt.Errorf("its Start failed: %w", err))
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	in.up = true
	if handler != nil && !in.crashed {
		w.handles = true
		in.unserve = w.network.Serve(serviceHost, in.handler(handler))
	}
}

// excusePanic gives no verdict on a panic in a start with no fault, if an earlier start in this
// process succeeded. The cause is then package-level state.
func (in *instance) excusePanic() {
	v := recover()
	if v == nil {
		return
	}
	if in.world.is(func() bool { return in.world.fired > 0 || in.world.calls > 0 }) {
		panic(v)
	}
	in.world.run.Doubt("it cannot be started twice in one process, as some package-level state outlives it: panic: %v", v)
	in.world.halt()
}

// exit ends a process that has ended itself. After a fault it is started again.
func (in *instance) exit(why error) {
	w := in.world
	var expected, excused bool
	w.locked(func() { expected, excused = in.crashed || in.stopping, w.fired > 0 })
	if expected {
		return
	}
	w.run.Note("service", "ends: %v", why)
	if !excused {
		w.run.Fail(steadyState, "with no fault injected, %v", why)
		w.halt()
		return
	}
	in.crash()
	w.launch(restartDelay)
}

// crash cuts the service off, so that it cannot clean up, and lets what is left of it run down.
func (in *instance) crash() {
	var unserve func()
	in.world.locked(func() {
		in.crashed, unserve = true, in.unserve
		sched.EndProcess(&in.process)
		for _, p := range in.world.served {
			p.orphaned = true
		}
	})
	if unserve != nil {
		unserve()
	}
	if sched.On() {
		simnet.Kill(&in.process)
	}
	in.stop()
	in.kill()
}

// stop asks it to end.
func (in *instance) stop() {
	var listeners []chan<- os.Signal
	in.world.locked(func() {
		listeners, in.listeners, in.stopping = in.listeners, nil, true
	})
	for _, c := range listeners {
		terminate(c)
	}
	in.cancel()
}

func terminate(c chan<- os.Signal) {
	select {
	case c <- syscall.SIGTERM:
	default:
	}
}

func (w *world) current() (in *instance) {
	w.locked(func() { in = w.instance })
	return in
}

func (w *world) restart() {
	w.fire(opRestart, startupTime, "the service crashes and is started again")
	w.reboot()
}

func (w *world) reboot() {
	w.current().crash()
	w.run.Settle()
	w.launch(0)
}

// crashNow is for a fault on one of the service's own goroutines.
func (in *instance) crashNow(when, at string) {
	in.world.fire(opCrash, crashDelay+startupTime, "the service crashes %s %s, and is started again", when, at)
	in.crash()
	in.world.launch(crashDelay)
}

// Exit is os.Exit. The deferred calls that it runs can reach nothing.
func (in *instance) Exit(status int) {
	in.world.locked(func() { in.exited = true })
	in.exit(fmt.Errorf("it exited with status %d", status))
	runtime.Goexit()
}

// Notify is signal.Notify. The only signal is the one that ends a pod.
func (in *instance) Notify(c chan<- os.Signal, signals []os.Signal) {
	in.world.mu.Lock()
	defer in.world.mu.Unlock()
	switch {
	case len(signals) > 0 && !slices.Contains(signals, os.Signal(syscall.SIGTERM)) && !slices.Contains(signals, os.Interrupt):
	case in.stopping:
		terminate(c)
	default:
		in.listeners = append(in.listeners, c)
	}
}

// Print takes the process's output for the timeline, unless package testing is the writer.
func (in *instance) Print(text []byte) bool {
	if calledBy(func(function string) bool { return strings.HasPrefix(function, "testing.") }) {
		return false
	}
	if in.world.run.Tracing() && !sched.HasEnded(&in.process) {
		// Later lines of one write are a stack trace, or the like.
		line, _, _ := strings.Cut(strings.TrimSpace(string(text)), "\n")
		const most = 240
		line = strings.Join(strings.Fields(line), " ")
		if len(line) > most {
			line = strings.ToValidUTF8(line[:most], "") + "..."
		}
		in.world.run.Log(line)
	}
	return true
}

// calledBy reports whether a function on the caller's stack matches.
func calledBy(matches func(function string) bool) bool {
	var pcs [128]uintptr
	return slices.ContainsFunc(pcs[:runtime.Callers(2, pcs[:])], func(pc uintptr) bool { return matches(runtime.FuncForPC(pc - 1).Name()) })
}

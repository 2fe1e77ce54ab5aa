package chaos

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/simnet"
	"github.com/shakedown/shakedown/internal/store/scratch"
)

const serviceHost = "service.shakedown.test"

// Estimates of CPU time.
const (
	startCost = 2 * time.Millisecond
	apiCost   = 100 * time.Microsecond
	httpCost  = 80 * time.Microsecond
)

// A world is a cluster, a network, the service and its clients. A scenario is played in one,
// and may need others, with no faults, to be compared with.
type world struct {
	*plan
	run     *worldRun
	cluster *kube.Cluster
	network *kube.Network
	// client is the Env for Work, and owner is an Env that meets no faults at all.
	client, owner *Env
	// ctx ends with the world.
	ctx context.Context
	// began is when it was made.
	began time.Duration
	// latency is how long a write takes to be answered.
	latency time.Duration

	accountOnce, proxyOnce sync.Once
	account                *scratch.Dir
	proxy                  *http.Server

	// mu guards all below, and what that points to. It is never held across a call
	// into the service or the cluster.
	mu         sync.Mutex
	instance   *instance // the last of instances
	instances  []*instance
	namespaces []*namespace // deleted ones too, oldest first
	units      []*unit      // the units under way
	// calls counts the units that have begun.
	calls  int
	served map[types.UID]*servedPod
	podIPs map[string]bool
	faults
	ledger
	lateness steady.Lateness
	// madePods says that a pod has been created, handles that the service has a handler or a
	// Reconcile, and called that work has sent it a request.
	madePods, handles, called bool
	// busyUntil is when the service should have finished with the last unit of work or change of namespace.
	busyUntil time.Duration
	// slowed says that the pods have been told to hold work, until slowUntil.
	slowed    bool
	slowUntil time.Duration
}

// ballast makes the garbage collector run less often. A scenario leaves megabytes of garbage and
// a tiny live heap, so the collector would run in every one. The ballast's pages are never touched.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 64<<20) })

func (p *plan) play(run contract.Run) {
	ballast()
	if p.Main != nil && !sched.On() {
		run.Refuse(errors.New("a Main needs the scheduler"))
		return
	}
	var end *ending
	w := p.inWorld(&worldRun{Run: run}, 0, func(w *world) {
		end = w.follow()
		w.declare()
	})
	if end != nil && !w.run.silent() {
		p.compare(run, end)
	}
	if !w.run.silent() && w.is(func() bool { return w.hasInert && (w.fired == 0 || !p.probed.Load()) }) {
		p.probeInert(run, w.workload)
	}
	if p.Main == nil && !slices.ContainsFunc(w.instances, func(in *instance) bool { return in.exited || in.process.Maimed }) {
		run.Closed()
	}
}

// follow starts the service and plays the scenario's steps. It returns what recover does.
func (w *world) follow() *ending {
	waiting := w.run.BeginsWith(opBeforeStart)
	if !waiting && !w.begin() {
		return nil
	}
	for step := range w.run.Steps() {
		if waiting && (step.Op == opBeforeStart || slices.Contains(traps, step.Op)) {
			w.do(step)
			continue
		}
		if waiting && !w.begin() {
			return nil
		}
		waiting = false
		for _, part := range step.Parts() {
			w.do(&part)
		}
		w.run.Settle()
		w.checkBounds()
		w.checkOwn(true)
	}
	if waiting && !w.begin() {
		return nil
	}
	return w.recover()
}

// inWorld makes a world, calls f, and ends it. Worlds of different variants differ in all that a
// real cluster would: in resource versions, addresses and the time that writes take.
func (p *plan) inWorld(run *worldRun, variant int, f func(*world)) *world {
	ctx, cancel := context.WithCancel(context.Background())
	w := &world{
		plan: p, run: run, network: kube.NewNetwork(), served: map[types.UID]*servedPod{}, podIPs: map[string]bool{},
		ledger: newLedger(), began: run.Now(), latency: time.Duration(1+variant) * time.Millisecond,
	}
	w.ctx = context.WithValue(ctx, worldKey{}, w)
	w.cluster = kube.NewCluster(kube.Options{
		CRDs: p.CRDs, Network: w.network, Serve: w.servePod, StartDelay: w.startDelay,
		Observe: w.observe, Unsupported: w.unsupported, Offset: uint16(1111 * variant), //nolint:gosec // there are few
	})
	w.client, w.owner = w.env(link{faultyHTTP: true}), w.env(link{})
	w.newInstance()
	if sched.On() {
		routeLogs()
		simnet.OnDial(w.dial)
	}
	defer watchPanics(w)()
	f(w)

	// The service may take a while to stop, and may need the cluster for it.
	w.current().stop()
	run.Sleep(time.Minute)
	cancel()
	w.current().crash()
	w.cluster.Close()
	if w.proxy != nil {
		_ = w.proxy.Close()
	}
	if w.account != nil {
		_ = w.account.Remove() // the next run sweeps away what is left
	}
	run.Settle()
	if p.Main != nil {
		originalGlobals().install()
	}
	return w
}

// halt gives up a scenario in which nothing more can be judged.
func (w *world) halt() {
	w.run.Stop()
	w.current().crash()
}

func (w *world) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) is(condition func() bool) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return condition()
}

const firstNap = 100 * time.Millisecond

// await sleeps until done, which is called with the lock, or for Recovery.
func (w *world) await(done func() bool) bool {
	w.run.Settle()
	for slept := time.Duration(0); !w.is(done) && slept <= w.Recovery; {
		nap := max(firstNap, (slept / 2).Truncate(firstNap))
		w.run.Sleep(nap)
		slept += nap
	}
	return w.is(done)
}

// call runs one of the user's functions to its end.
func (w *world) call(f func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(w.ctx, w.Recovery)
	defer cancel()
	done, err := false, context.DeadlineExceeded
	w.run.Go(func() {
		result := f(ctx)
		w.locked(func() { done, err = true, result })
	})
	w.await(func() bool { return done })
	w.mu.Lock()
	defer w.mu.Unlock()
	return err
}

func (w *world) env(l link) *Env {
	l.world = w
	config, client, err := kube.Connect(apiLink{l})
	if err != nil {
		panic(err) // it depends on nothing of the user's
	}
	return &Env{Kube: client, Config: config, HTTP: &http.Client{Transport: httpLink{l}}, URL: "http://" + serviceHost}
}

// begin starts the service beside one namespace, and gives it time to get ready.
func (w *world) begin() bool {
	ns := w.prepare()
	if ns == nil {
		return false
	}
	defer w.surveyFirstStart()()
	in := w.launch(0)
	// After a fault, recovery is what is judged.
	faulted := func() bool { return w.fired > 0 }
	if !w.await(func() bool { return w.instance.up || in.crashed && !faulted() }) && !w.is(faulted) {
		w.run.Fail(steadyState, "Start has not returned after %v", w.Recovery)
		return false
	}
	w.setUp(ns)
	w.run.Sleep(startupTime)
	return (ns.ready || w.is(faulted)) && !w.run.stopped.Load()
}

// prepare makes what is there before the service, and returns the namespace, or nil if that fails.
func (w *world) prepare() *namespace {
	ns := w.create(early)
	ns.late = false
	if err := w.install(); err != nil {
		w.run.Doubt("%v", err)
		return nil
	}
	return ns
}

package chaos

import (
	"context"
	"net/http"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
)

const serviceHost = "service.shakedown.test"

// Estimates of CPU time.
const (
	startCost = 5 * time.Millisecond
	apiCost   = 200 * time.Microsecond
	httpCost  = 80 * time.Microsecond
)

// A world is one scenario: a cluster, a network, the service and its clients.
type world struct {
	*plan
	run     contract.Run
	cluster *kube.Cluster
	network *kube.Network
	// client is the Env for Work, and owner the one that meets no faults at all.
	client, owner *Env
	// ctx ends with the scenario.
	ctx context.Context

	// mu guards all below, and what that points to. It is never held across a call
	// into the service or the cluster.
	mu         sync.Mutex
	instance   *instance
	namespaces []*namespace // every one that there has been, oldest first
	units      []*unit      // those under way
	callers    int
	served     map[types.UID]*servedPod
	faults
	// lateTrouble is what went wrong in a late namespace with no fault to explain it.
	lateTrouble       string
	earlyTrouble      bool
	madePods, handles bool
	// restless is when the last unit of work or change of namespace has played out.
	restless time.Duration
	// slowed says that the pods have been told to hold work, until slowUntil.
	slowed    bool
	slowUntil time.Duration
}

// An instance is one life of the service.
type instance struct {
	cancel  context.CancelFunc
	unserve func()
	crashed bool
	up      bool
	err     error
}

func (p *plan) play(run contract.Run) {
	ctx, cancel := context.WithCancel(context.Background())
	w := &world{plan: p, run: run, network: kube.NewNetwork(), served: map[types.UID]*servedPod{}}
	w.ctx = context.WithValue(ctx, worldKey{}, w)
	w.cluster = kube.NewCluster(kube.Options{CRDs: p.CRDs, Network: w.network, Serve: w.servePod, StartDelay: w.startDelay})
	w.client, w.owner = w.env(link{faultyHTTP: true}), w.env(link{})
	defer watchPanics(w)()

	if w.begin() {
		for step := range run.Steps() {
			for _, part := range step.Parts() {
				w.do(&part)
			}
			run.Settle()
			w.checkBounds()
			w.checkOwn(true)
		}
		w.recover()
	}
	w.declare()

	// The service may take a while to stop, and may need the cluster for it.
	w.locked(func() { w.instance.cancel() })
	run.Sleep(time.Minute)
	cancel()
	w.crash()
	w.cluster.Close()
	run.Closed()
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

// await sleeps until done, which is called with the lock, or for Recovery.
func (w *world) await(done func() bool) bool {
	w.run.Settle()
	for slept := time.Duration(0); !w.is(done) && slept <= w.Recovery; {
		nap := max(100*time.Millisecond, (slept / 2).Truncate(100*time.Millisecond))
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
	w.instance = &instance{cancel: func() {}}
	ns := w.create(early)
	ns.late = false
	in := w.newInstance()
	w.run.Go(func() { w.start(in) })
	var err error
	if !w.await(func() bool { err = in.err; return in.up || err != nil }) {
		w.run.Fail(steadyState, "Start has not returned after %v", w.Recovery)
	} else if err != nil {
		w.run.Fail(steadyState, "Start failed with no fault injected: %v", err)
	} else {
		w.setUp(ns)
		w.run.Sleep(startupTime)
		return ns.ready
	}
	return false
}

func (w *world) newInstance() *instance {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.instance = &instance{cancel: func() {}}
	return w.instance
}

// start calls Start, and serves what it returns. It reports whether to try again.
func (w *world) start(in *instance) bool {
	w.run.Spend(startCost)
	ctx, cancel := context.WithCancel(fault.WithHook(w.ctx, w.point))
	if w.is(func() bool { in.cancel = cancel; return in.crashed }) {
		cancel()
		return false
	}
	handler, err := w.Start(ctx, w.env(link{instance: in, faultyHTTP: true, faultyAPI: true}))
	w.mu.Lock()
	defer w.mu.Unlock()
	if in.err = err; err != nil || in.crashed {
		cancel()
		return !in.crashed
	}
	if in.up = true; handler != nil {
		w.handles = true
		in.unserve = w.network.Serve(serviceHost, w.handler(handler))
	}
	return false
}

// crash cuts the service off, so that it cannot clean up, and ends it.
func (w *world) crash() {
	var in instance
	w.locked(func() {
		w.instance.crashed = true
		in = *w.instance
	})
	if in.unserve != nil {
		in.unserve()
	}
	in.cancel()
}

func (w *world) restart() {
	w.fire(opRestart, startupTime, "the service crashes and is started again")
	w.crash()
	w.run.Settle()
	w.locked(func() {
		for _, p := range w.served {
			p.orphaned = true
		}
	})
	in := w.newInstance()
	w.run.Go(func() {
		for w.start(in) { // as a kubelet would
			select {
			case <-time.After(10 * time.Second):
			case <-w.ctx.Done():
			}
		}
	})
}

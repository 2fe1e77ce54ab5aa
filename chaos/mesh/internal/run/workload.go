package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/text/human"
)

const maxInFlight = 1000

var errTimedOut = errors.New("no answer in time")

// A workload sends the experiment's request.
type workload struct {
	r *runner
	// targets are the listed namespaces, or just "" if the URL names none.
	targets []string
	limiter *rate.Limiter
	// client never reuses a connection. One that is open reaches a single replica,
	// is spared by HTTPChaos, and over HTTP/2 is kept long after its peer has died.
	// And net/http silently repeats a request that dies on one.
	client *http.Client
	// scraper reuses its connection, so that a counter is read from the same replica each time.
	scraper *http.Client
	scrub   *strings.Replacer

	mu     sync.Mutex
	demand map[string]*steady.Demand
	// capOnly says that a fault or a failure may have cost pods that the demand does not explain.
	capOnly bool
	panics  []*panicking
	guard   guard
	// windows are by the fault's name, and second is what the chart has yet to draw.
	windows map[string]*window
	second  *tally
}

func newWorkload(r *runner) *workload {
	w := &workload{
		r: r, targets: []string{""}, limiter: rate.NewLimiter(rate.Limit(r.Workload.Rate), 1),
		client: r.newClient(false), scraper: r.newClient(true),
		scrub: scrubber(r.Experiment, r.Literals()...), windows: map[string]*window{}, second: newTally(nil),
		demand: map[string]*steady.Demand{}, guard: guard{Abort: r.Abort},
	}
	if perNamespace(r.Experiment) {
		w.targets = r.Namespaces
	}
	return w
}

// newClient follows no redirect, which could take a secret, or the load, elsewhere.
func (r *runner) newClient(keepAlive bool) *http.Client {
	rt := r.opts.Transport
	if rt == nil {
		// net/http goes on connecting after the request has been given up.
		patience := r.Workload.Timeout + requestTimeout
		rt = &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DisableKeepAlives: !keepAlive,
			DialContext: (&net.Dialer{Timeout: patience}).DialContext, TLSHandshakeTimeout: patience, MaxResponseHeaderBytes: 64 << 10,
		}
	}
	return &http.Client{Transport: rt, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (w *workload) close() { w.scraper.CloseIdleConnections() }

// load sends paced requests while meanwhile runs, at least one to each target,
// and waits for their replies.
func (w *workload) load(ctx context.Context, meanwhile func()) *tally {
	t := newTally(w.r.Invariants.Latency)
	pacing, done := context.WithCancel(ctx)
	var wg sync.WaitGroup
	wg.Go(func() { defer done(); meanwhile() })
	slots := make(chan struct{}, maxInFlight)
	for i := 0; ; i++ {
		until := pacing
		if i < len(w.targets) {
			until = ctx
		}
		// Not Wait, which gives up early if ctx has a deadline.
		if turn := w.limiter.Reserve(); !sleep(until, turn.Delay()) {
			turn.Cancel()
			break
		}
		select {
		case slots <- struct{}{}:
			wg.Go(func() {
				defer func() { <-slots }()
				w.paced(ctx, w.targets[i%len(w.targets)], t)
			})
		default:
			for _, counted := range append(w.windowTallies(false), t) {
				counted.unsent++
			}
		}
	}
	wg.Wait()
	return t
}

func (w *workload) paced(ctx context.Context, namespace string, t *tally) {
	prepare := func(http.Header) {}
	p, order := w.nextOrder()
	if p != nil {
		prepare = order.place
		defer w.confirm(ctx, namespace, p, order)
	}
	tallies, began := w.windowTallies(p != nil), time.Now()
	_, err := w.send(ctx, namespace, prepare)
	if ctx.Err() != nil {
		return
	}
	took := time.Since(began)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, counted := range append(tallies, t, w.second) {
		counted.add(namespace, took, err)
	}
	if err != nil && w.guard.inARow == 0 {
		w.r.log.note("workload", "a request%s fails: %v", in(namespace), err)
	}
	if why := w.guard.add(w.r.log.now(), err != nil); why != nil {
		w.r.stop(why)
	}
}

// call sends one request outside the paced load.
func (w *workload) call(ctx context.Context, namespace string) error {
	_, err := w.send(ctx, namespace, func(http.Header) {})
	return err
}

// send returns the header of the reply, if there was one. No error holds the URL
// or the body, either of which may be confidential.
func (w *workload) send(ctx context.Context, namespace string, prepare func(http.Header)) (_ http.Header, err error) {
	want := w.r.Workload
	ctx, cancel := context.WithTimeout(ctx, want.Timeout)
	defer cancel()
	w.begin(namespace)
	defer func() {
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("%w (%s)", errTimedOut, human.Duration(want.Timeout))
		}
		w.end(namespace, err)
	}()
	address := spec.WithQuery(strings.ReplaceAll(want.URL, spec.Placeholder, namespace), want.Query)
	req, err := http.NewRequestWithContext(ctx, want.Method, address, strings.NewReader(want.Body))
	if err != nil {
		return nil, w.withoutLiterals(err)
	}
	for name, value := range want.Headers {
		req.Header.Set(name, value)
	}
	for name, secret := range want.SecretHeaders {
		req.Header.Set(name, secret.Reveal())
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	prepare(req.Header)
	resp, err := w.client.Do(req)
	if err != nil {
		return nil, w.withoutLiterals(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if _, err = io.Copy(io.Discard, resp.Body); err != nil {
		return resp.Header, w.withoutLiterals(err)
	}
	if !slices.Contains(want.Status, resp.StatusCode) {
		return resp.Header, fmt.Errorf("status %d, want %v", resp.StatusCode, want.Status)
	}
	return resp.Header, nil
}

func (w *workload) begin(namespace string) {
	w.r.log.sent()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.demand[namespace] == nil {
		w.demand[namespace] = &steady.Demand{}
	}
	w.demand[namespace].Begin(w.r.log.now())
}

func (w *workload) end(namespace string, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.demand[namespace].End(w.r.log.now())
	// The service may still be working on a request that we gave up.
	w.capOnly = w.capOnly || errors.Is(err, errTimedOut)
}

func (w *workload) setCapOnly() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.capOnly = true
}

// bound returns the most pods that p may select in a namespace, which had some
// before the run began.
func (w *workload) bound(p spec.Pods, namespace string, atStart int) steady.Bound {
	w.mu.Lock()
	defer w.mu.Unlock()
	demand := &steady.Demand{}
	for target, d := range w.demand {
		// A namespace that is given by name may hold the pods of all.
		if target == namespace || target == "" || p.Namespace != spec.Placeholder {
			demand = demand.Plus(d)
		}
	}
	capped := demand.Bound(p.Spare, p.Max, true)
	needed := demand.Bound(max(p.Spare, atStart), p.Max, false)
	if w.capOnly || !p.Reuse || capped.Known && capped.Pods < needed.Pods {
		return capped
	}
	return needed
}

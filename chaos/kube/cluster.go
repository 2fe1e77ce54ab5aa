package kube

import (
	"net/http"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Options configure a Cluster. Their functions may call the cluster.
type Options struct {
	CRDs []CRD
	// Network, if set, is where started pods serve, on any port, at each host that Resolve knows.
	Network *Network
	// Serve returns the server of a pod that has started. If it is nil or returns
	// nil, the pod refuses connections.
	Serve func(*corev1.Pod) http.Handler
	// StartDelay is asked once for each new pod; nil means 1s. Negative means not
	// until StartPods.
	StartDelay func(*corev1.Pod) time.Duration
	// Observe, if set, is told of each write once it has been made, on the goroutine that made it.
	Observe func(Change)
	// Unsupported, if set, is told of each request that a real cluster would serve, and
	// this one refuses because it does not simulate that.
	Unsupported func(request string)
	// Offset is added to every resource version, UID and address, to show what depends on them.
	Offset uint16
}

// A Cluster is an API server, its controllers and one node. It starts with the
// namespace "default" and no other, and is safe for concurrent use.
type Cluster struct {
	opts      Options
	resources []*resource
	unlisted  []*extension // CRDs that are not yet stored as objects
	invalid   error        // what is wrong with opts, which every request is told

	mu       sync.Mutex
	closed   bool
	unlocked []func() // calls to the user's code, put off until mu is free
	timers   map[*time.Timer]struct{}
	request  *http.Request // the one being served

	version     uint64         // of the latest write
	serial      uint64         // makes UIDs
	generated   map[key]uint64 // counts the names made from each prefix
	objects     map[key]*entry
	byUID       map[types.UID]*entry
	byNamespace map[string][]*entry // oldest first; "" has the cluster-scoped
	backlogs    []backlog
	emptying    map[string]bool // Terminating namespaces whose contents are due
	pages       map[string]page // the rest of unfinished lists, by continue token

	history   []event
	compacted uint64 // the oldest version that a watch can resume from
	watches   []*watcher
	lags      map[string]lag // by plural, and "" for every resource

	running []*process // oldest first
	// These count what has been given out.
	addresses, clusterIPs, nodePorts uint32
}

// NewCluster returns a cluster, which the caller must Close. The first call
// discards klog's output and lifts client-go's throttle on errors, for the whole
// process: the throttle remembers the real time, and would sleep for years in a bubble.
func NewCluster(opts Options) *Cluster {
	prepareProcess()
	c := &Cluster{
		opts:        opts,
		resources:   slices.Clip(builtIns),
		timers:      map[*time.Timer]struct{}{},
		objects:     map[key]*entry{},
		byUID:       map[types.UID]*entry{},
		byNamespace: map[string][]*entry{},
		emptying:    map[string]bool{},
		pages:       map[string]page{},
		generated:   map[key]uint64{},
		lags:        map[string]lag{},
		version:     uint64(opts.Offset),
		serial:      uint64(opts.Offset),
		addresses:   uint32(opts.Offset),
		clusterIPs:  uint32(opts.Offset),
		nodePorts:   uint32(opts.Offset),
	}
	c.invalid = c.install(opts.CRDs)
	c.addNode()
	must(c.CreateNamespace(corev1.NamespaceDefault))
	if opts.Network != nil {
		opts.Network.resolveWith(c.Resolve)
	}
	return c
}

// Close ends every watch and stops every pod. It leaves no goroutine or timer,
// and later requests find the connection refused.
func (c *Cluster) Close() {
	c.mu.Lock()
	defer c.unlock()
	c.closed = true
	for t := range c.timers {
		c.cancel(t)
	}
	c.endWatches()
	for _, p := range c.running {
		p.halt()
	}
}

// unlock ends a change: the controllers act on it, and then, with the mutex free
// so that it may sleep or call back, the user's code does.
func (c *Cluster) unlock() {
	for _, f := range c.release() {
		f()
	}
}

func (c *Cluster) release() (calls []func()) {
	defer c.mu.Unlock()
	c.settle()
	calls, c.unlocked = c.unlocked, nil
	return calls
}

// after runs f under the mutex once d has passed, unless it is cancelled first.
func (c *Cluster) after(d time.Duration, f func()) *time.Timer {
	if c.closed {
		return nil
	}
	var t *time.Timer
	t = time.AfterFunc(d, func() {
		c.mu.Lock()
		defer c.unlock()
		if _, due := c.timers[t]; due {
			delete(c.timers, t)
			f()
		}
	})
	c.timers[t] = struct{}{}
	return t
}

func (c *Cluster) cancel(t *time.Timer) {
	if t != nil {
		t.Stop()
		delete(c.timers, t)
	}
}

// must is for errors that only a bug in this package can cause.
func must(err error) {
	if err != nil {
		panic("kube: " + err.Error())
	}
}

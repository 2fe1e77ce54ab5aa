package chaos

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"sync"
	_ "unsafe" // for go:linkname

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"github.com/prometheus/client_golang/prometheus"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"

	"github.com/shakedown/shakedown/internal/sched"
)

// Every instance of the service is in one real process. This file renews the package-level state
// that lets a program start only once.

// These are controller-runtime's, if that is linked in. It refuses a second controller of one
// name, and a second collector of one metric.
var (
	//go:linkname controllerNames sigs.k8s.io/controller-runtime/pkg/controller.usedNames
	controllerNames map[string]struct{}
	//go:linkname controllerMetrics sigs.k8s.io/controller-runtime/pkg/metrics.Registry
	controllerMetrics registry
)

type registry interface {
	prometheus.Registerer
	prometheus.Gatherer
}

// globals is the package-level state that a Main expects to have to itself.
type globals struct {
	args  []string
	flags *flag.FlagSet
	mux   *http.ServeMux
}

// originalGlobals are the globals as the test has them. Packages may have added flags and routes as they were initialised.
var originalGlobals = sync.OnceValue(func() globals {
	prometheus.DefaultRegisterer = replacing{prometheus.DefaultRegisterer, prometheus.DefaultGatherer}
	if controllerMetrics != nil {
		controllerMetrics = replacing{controllerMetrics, controllerMetrics}
	}
	return globals{os.Args, flag.CommandLine, http.DefaultServeMux}
})

func (g globals) install() { os.Args, flag.CommandLine, http.DefaultServeMux = g.args, g.flags, g.mux }

func (p *plan) freshGlobals() {
	if !sched.On() { // other tests may be running
		return
	}
	test := originalGlobals()
	controllerNames = nil
	if p.Main == nil {
		return
	}
	flags := flag.NewFlagSet(p.Name, flag.ExitOnError)
	test.flags.VisitAll(func(f *flag.Flag) { flags.Var(f.Value, f.Name, f.Usage) })
	_ = flags.Parse(nil) // package testing wants them parsed
	globals{append([]string{p.Name}, p.Args...), flags, http.NewServeMux()}.install()
}

// A replacing registry lets a collector take the place of an earlier instance's.
type replacing struct {
	prometheus.Registerer
	prometheus.Gatherer
}

func (r replacing) Register(c prometheus.Collector) error {
	err := r.Registerer.Register(c)
	if taken, ok := errors.AsType[prometheus.AlreadyRegisteredError](err); ok && sched.Current() != nil && r.Unregister(taken.ExistingCollector) {
		return r.Registerer.Register(c)
	}
	return err
}

func (r replacing) MustRegister(collectors ...prometheus.Collector) {
	for _, c := range collectors {
		if err := r.Register(c); err != nil {
			panic(err)
		}
	}
}

// routeLogs has klog, and the errors that client-go only reports, go to the output of the
// service. It must follow the first cluster, which silences them.
var routeLogs = sync.OnceFunc(func() {
	write := func(prefix, args string) { fmt.Fprintln(os.Stderr, prefix, args) }
	klog.SetLoggerWithOptions(logr.New(&tracedSink{funcr.New(write, funcr.Options{}).GetSink()}), klog.ContextualLogger(true))
	utilruntime.ErrorHandlers = append(utilruntime.ErrorHandlers, func(ctx context.Context, err error, msg string, pairs ...any) {
		klog.FromContext(ctx).Error(err, msg, pairs...)
	})
})

// A tracedSink logs only for a service whose timeline is being kept.
type tracedSink struct{ logr.LogSink }

func traced() bool {
	p := sched.Current()
	if p == nil {
		return false
	}
	in, ok := p.Host.(*instance)
	return ok && in.world.run.Tracing()
}

func (s *tracedSink) Enabled(level int) bool { return level == 0 && traced() }

func (s *tracedSink) Error(err error, msg string, pairs ...any) {
	if traced() {
		s.LogSink.Error(err, msg, pairs...)
	}
}

func (s *tracedSink) WithValues(pairs ...any) logr.LogSink {
	if !traced() {
		return s
	}
	return &tracedSink{s.LogSink.WithValues(pairs...)}
}

func (s *tracedSink) WithName(name string) logr.LogSink { return &tracedSink{s.LogSink.WithName(name)} }

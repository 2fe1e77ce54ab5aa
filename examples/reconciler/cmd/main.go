// Command cmd runs the operator for Greetings, as the main of a kubebuilder project would.
package main

import (
	"flag"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/shakedown/shakedown/examples/reconciler"
)

func main() {
	opts := manager.Options{LeaderElectionID: "greetings.example.com"}
	flag.BoolVar(&opts.LeaderElection, "leader-elect", false, "act only while holding the lease")
	flag.StringVar(&opts.HealthProbeBindAddress, "health-probe-bind-address", "127.0.0.1:8081", "where to serve probes")
	flag.StringVar(&opts.Metrics.BindAddress, "metrics-bind-address", "127.0.0.1:8080", "where to serve metrics")
	flag.Parse()
	log.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	if err := run(opts); err != nil {
		log.Log.Error(err, "the operator has stopped")
		os.Exit(1)
	}
}

func run(opts manager.Options) error {
	mgr, err := reconciler.NewManager(config.GetConfigOrDie(), opts)
	if err != nil {
		return err
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return err
	}
	return mgr.Start(signals.SetupSignalHandler())
}

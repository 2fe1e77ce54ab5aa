// Executor serves the reference executor and router on a real cluster.
//
//	go run ./examples/executor --kubeconfig ~/.kube/config --context kind-kind
//	kubectl --context kind-kind apply -f examples/executor/hello.yaml
//	curl localhost:8080/fission-function/hello/hello
//
// It creates and deletes pods, so it never falls back on the current context, and
// serves only the namespaces that --selector picks. It must be able to reach pods
// at their IPs. Neither server authenticates, so both listen on loopback by default.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/shakedown/shakedown/impl/executor"
	"github.com/shakedown/shakedown/impl/registry"
	"github.com/shakedown/shakedown/impl/router"
)

type options struct {
	kubeconfig, context, selector  string
	executorAddress, routerAddress string
	podPort, queue                 int
	grace                          time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.kubeconfig, "kubeconfig", "", "the kubeconfig `file`; leave it out to run inside a cluster")
	flag.StringVar(&o.context, "context", "", "the `name` of a context in that file")
	flag.StringVar(&o.selector, "selector", "shakedown.dev/functions=true", "the `labels` of the namespaces to serve")
	flag.StringVar(&o.executorAddress, "executor-address", "127.0.0.1:8081", "where the executor listens")
	flag.StringVar(&o.routerAddress, "router-address", "127.0.0.1:8080", "where the router listens")
	flag.IntVar(&o.podPort, "pod-port", 8888, "where pods listen")
	flag.IntVar(&o.queue, "queue", 0, "how many requests may wait for a function that is at its cap")
	flag.DurationVar(&o.grace, "grace", 25*time.Second, "how long a shutdown waits for requests to end")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "executor: unexpected argument %q\n", flag.Arg(0))
		os.Exit(2)
	}

	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(interrupted, stop) // a second signal ends the process at once
	if err := run(interrupted, o); err != nil {
		fmt.Fprintln(os.Stderr, "executor:", err)
		os.Exit(1)
	}
}

func connect(o options) (kubernetes.Interface, error) {
	var config *rest.Config
	var err error
	switch {
	case o.kubeconfig == "" && o.context == "":
		config, err = rest.InClusterConfig()
		if errors.Is(err, rest.ErrNotInCluster) {
			err = errors.New("outside a cluster, give --kubeconfig and --context")
		}
	case o.kubeconfig == "" || o.context == "":
		err = errors.New("give both --kubeconfig and --context")
	default:
		config, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
			&clientcmd.ClientConfigLoadingRules{ExplicitPath: o.kubeconfig},
			&clientcmd.ConfigOverrides{CurrentContext: o.context}).ClientConfig()
	}
	if err != nil {
		return nil, err
	}
	config.QPS, config.Burst = 100, 200 // the default of 5 a second would pace cold starts
	return kubernetes.NewForConfig(config)
}

func run(interrupted context.Context, o options) error {
	kube, err := connect(o)
	if err != nil {
		return err
	}
	// Listen first: a second copy must fail before it deletes the first one's pods.
	executorSocket, err := net.Listen("tcp", o.executorAddress)
	if err != nil {
		return err
	}
	defer executorSocket.Close() //nolint:errcheck // its server may have closed it
	routerSocket, err := net.Listen("tcp", o.routerAddress)
	if err != nil {
		return err
	}
	defer routerSocket.Close() //nolint:errcheck // its server may have closed it

	// The service outlives the signal, to shut down in good order.
	ctx, cancel := context.WithCancel(context.WithoutCancel(interrupted))
	defer cancel()
	client := &http.Client{Transport: &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 5 * time.Second}).DialContext,
		MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute, DisableCompression: true,
	}}
	namespaces, err := registry.Start(ctx, registry.Config{Kube: kube, Selector: o.selector})
	if err != nil {
		return err
	}
	pods, err := executor.Start(ctx, executor.Config{Kube: kube, HTTP: client, Registry: namespaces, PodPort: o.podPort, Queue: o.queue})
	if err != nil {
		return err
	}
	calls, err := router.Start(ctx, router.Config{HTTP: client, Registry: namespaces, ExecutorURL: "http://" + executorSocket.Addr().String()})
	if err != nil {
		return err
	}

	failed := make(chan error, 2)
	executorServer, routerServer := serve(executorSocket, pods, failed), serve(routerSocket, calls, failed)
	slog.Info("serving", "router", routerSocket.Addr(), "executor", executorSocket.Addr(), "namespaces", o.selector)
	select {
	case err = <-failed:
	case <-interrupted.Done():
	}
	// The router goes first, since its last requests need the executor.
	grace, cancelGrace := context.WithTimeout(ctx, o.grace)
	defer cancelGrace()
	return errors.Join(err, routerServer.Shutdown(grace), calls.Shutdown(grace), pods.Shutdown(grace), executorServer.Close())
}

func serve(socket net.Listener, h http.Handler, failed chan<- error) *http.Server {
	s := &http.Server{Handler: h, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute}
	go func() { failed <- s.Serve(socket) }()
	return s
}

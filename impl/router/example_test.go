package router_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/impl/executor"
	"github.com/shakedown/shakedown/impl/registry"
	"github.com/shakedown/shakedown/impl/router"
)

// One registry feeds both the executor and the router.
func Example() {
	network := kube.NewNetwork()
	cluster := kube.NewCluster(kube.Options{Network: network})
	defer cluster.Close()
	_, clientset, err := kube.Connect(cluster)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	serve := func(clientset kubernetes.Interface, client *http.Client) (http.Handler, error) {
		namespaces, err := registry.Start(ctx, registry.Config{Kube: clientset})
		if err != nil {
			return nil, err
		}
		pods, err := executor.Start(ctx, executor.Config{Kube: clientset, HTTP: client, Registry: namespaces})
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, network.Serve("executor", pods))
		return router.Start(ctx, router.Config{HTTP: client, Registry: namespaces, ExecutorURL: "http://executor"})
	}
	functions, err := serve(clientset, &http.Client{Transport: network})
	if err != nil {
		log.Fatal(err)
	}

	reply := httptest.NewRecorder()
	functions.ServeHTTP(reply, httptest.NewRequest("GET", "/fission-function/shop/checkout", nil))
	fmt.Print(reply.Code, " ", reply.Body)
	// Output: 404 namespace "shop": not found
}

package executor_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/impl/executor"
	"github.com/shakedown/shakedown/impl/registry"
)

// A client asks for a pod, here on a simulated cluster that has no functions.
func Example() {
	cluster := kube.NewCluster(kube.Options{})
	defer cluster.Close()
	_, clientset, err := kube.Connect(cluster)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	namespaces, err := registry.Start(ctx, registry.Config{Kube: clientset})
	if err != nil {
		log.Fatal(err)
	}
	pods, err := executor.Start(ctx, executor.Config{Kube: clientset, HTTP: &http.Client{Transport: kube.NewNetwork()}, Registry: namespaces})
	if err != nil {
		log.Fatal(err)
	}

	function := strings.NewReader(`{"metadata": {"namespace": "default", "name": "checkout"}}`)
	reply := httptest.NewRecorder()
	pods.ServeHTTP(reply, httptest.NewRequest("POST", "/v2/getServiceForFunction", function))
	fmt.Print(reply.Body)
	// Output: function "checkout" in namespace "default": not found
}

package registry_test

import (
	"context"
	"fmt"
	"log"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/impl/registry"
)

func ExampleStart() {
	cluster := kube.NewCluster(kube.Options{})
	defer cluster.Close()
	_, clientset, err := kube.Connect(cluster)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	for _, selector := range []string{"functions=true", "functions in true"} {
		_, err := registry.Start(ctx, registry.Config{Kube: clientset, Selector: selector})
		fmt.Printf("%s: accepted %v\n", selector, err == nil)
	}
	// Output:
	// functions=true: accepted true
	// functions in true: accepted false
}

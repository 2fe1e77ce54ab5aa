package mesh_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/shakedown/shakedown/chaos/mesh"
)

func ExampleLoad() {
	e, err := mesh.Load("../../examples/experiments/fission-reuse.yaml")
	if err != nil {
		log.Fatal(err)
	}
	plan, err := e.Plan()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(strings.Split(plan, "\n")[:2], "\n"))
	// Output:
	// # experiment  fission-reuse
	// # namespaces  default
}

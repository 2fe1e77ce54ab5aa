package layout

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// chosen are the versions that no other module asks for. Each is the lowest that works.
var chosen = []string{
	"github.com/chaos-mesh/chaos-mesh/api@v0.0.0-20260906172039-d70b66ad97ac",
	"github.com/leanovate/gopter@v0.2.9", // later ones add 600 lines to a user's go.sum
	"github.com/santhosh-tekuri/jsonschema/v6@v6.0.1",
	"go@1.26",                                // for the scheduler, and errors.AsType
	"sigs.k8s.io/controller-runtime@v0.22.4", // for Client.Apply, in the tests
}

// Each version in go.mod becomes the least that a user can have.
func TestNoVersionIsHigherThanItMustBe(t *testing.T) {
	// The test cache sees what this process reads, not what the go command does.
	if _, err := os.ReadFile("../../../go.mod"); err != nil {
		t.Fatal(err)
	}
	graph, err := exec.CommandContext(t.Context(), "go", "mod", "graph").Output()
	if err != nil {
		t.Fatal(err)
	}
	var required []string
	forced := map[string]bool{}
	for line := range strings.Lines(string(graph)) {
		from, to, _ := strings.Cut(strings.TrimSpace(line), " ")
		if from+"/" == module {
			required = append(required, to)
		} else {
			forced[to] = true
		}
	}
	for _, version := range required {
		if !forced[version] && !slices.Contains(chosen, version) {
			t.Errorf("go.mod requires %s, which no dependency asks for; lower it, or list it in chosen if our code needs it", version)
		}
	}
	for _, version := range chosen {
		if !slices.Contains(required, version) {
			t.Errorf("chosen lists %s, which go.mod does not require", version)
		}
	}
}

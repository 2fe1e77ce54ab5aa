package deploy

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// onNode24 has the first major version of each action whose action.yml says node24.
var onNode24 = map[string]int{
	"actions/cache/restore": 5, "actions/cache/save": 5, "actions/checkout": 5, "actions/download-artifact": 7,
	"actions/setup-go": 6, "actions/upload-artifact": 6, "mamba-org/setup-micromamba": 3,
}

func TestWorkflowsUseCurrentActionsAndGo(t *testing.T) {
	paths, _ := filepath.Glob("../.github/workflows/*.yml")
	if len(paths) == 0 {
		t.Fatal("found no workflow")
	}
	for _, path := range paths {
		var workflow struct {
			Jobs map[string]struct {
				Steps []struct {
					Uses string
					With struct {
						CheckLatest bool `json:"check-latest"`
					}
				}
			}
		}
		data, err := os.ReadFile(path)
		if err == nil {
			err = yaml.Unmarshal(data, &workflow)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, job := range workflow.Jobs {
			for _, step := range job.Steps {
				action, version, _ := strings.Cut(step.Uses, "@v")
				major, _ := strconv.Atoi(version)
				if first, known := onNode24[action]; action != "" && (!known || major < first) {
					t.Errorf("%s: %s is not known to run on Node 24", path, step.Uses)
				}
				if action == "actions/setup-go" && !step.With.CheckLatest {
					t.Errorf("%s: without check-latest, setup-go takes whichever patch the machine has", path)
				}
			}
		}
	}
}

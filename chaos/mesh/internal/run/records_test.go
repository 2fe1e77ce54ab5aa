package run

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
)

func TestOnlyRecordsThatActCount(t *testing.T) {
	const status = `{"experiment":{"containerRecords":[
		{"id":"staging/web","selectorKey":".","events":[{"type":"Failed","message":"no sch_netem"}]},
		{"id":"staging/db","selectorKey":".Target","phase":"Injected","injectedCount":1}]}}`
	for passive, want := range map[string]string{
		".Target": "inconclusive: 1 of the 1 target that it acts on (staging/web: no sch_netem)",
		"":        "inconclusive: 1 of the 2 targets that it acts on (staging/web: no sch_netem)",
		".":       "held",
	} {
		scene(t, want, func(g *rig) {
			g.addChaos()
			g.e.Faults[0].ChaosMesh.Passive = passive
			g.setStatus(status)
			g.expect(contract.Held, verdicts{steady.TookHold.Name: want})
		})
	}
	scene(t, "too old to count", func(g *rig) {
		g.addChaos()
		g.setStatus(`{"experiment":{"containerRecords":[{"id":"staging/web","phase":"Injected"}]}}`)
		g.expect(contract.Held, verdicts{steady.TookHold.Name: "inconclusive: Chaos Mesh 2.3 or later"})
	})
}

func TestNamespaceFilterIsBlamedOnlyIfItCouldBe(t *testing.T) {
	for name, c := range map[string]struct {
		pods       int
		annotation string
		blamed     bool
	}{"could be": {1, "", true}, "annotated": {1, "enabled", false}, "no pod": {0, "", false}} {
		scene(t, name, func(g *rig) {
			g.addChaos()
			g.addPods("staging", c.pods)
			patch := `{"metadata":{"annotations":{"chaos-mesh.org/inject":"` + c.annotation + `"}}}`
			_, err := g.kube.CoreV1().Namespaces().Patch(g.Context(), "staging", types.MergePatchType, []byte(patch), metav1.PatchOptions{})
			g.must(err)
			g.setStatus(`{"conditions":[{"type":"Selected","status":"False"}]}`)
			why := g.expect(contract.Held, verdicts{steady.TookHold.Name: "inconclusive: selected nothing"}).Result(steady.TookHold.Name).Reason
			if strings.Contains(why, "namespace filter") != c.blamed {
				g.Error(why)
			}
		})
	}
}

package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	podFailure = "podChaos: {action: pod-failure, " + onePod + "}"
	failStep   = "{name: fail, templateType: PodChaos, deadline: 20s, " + podFailure + "}"
)

// workflowFault begins at 1s, with the step all.
func workflowFault(more string, steps ...string) string {
	return head + "faults: [{name: f, at: 1s, " + more + "chaosMesh: {apiVersion: chaos-mesh.org/v1alpha1, kind: Workflow, " +
		"spec: {entry: all, templates: [" + strings.Join(steps, ", ") + "]}}}]"
}

func TestWorkflowBecomesATimeline(t *testing.T) {
	steps := []string{
		"{name: all, templateType: Serial, children: [both, wait, fail]}",
		"{name: both, templateType: Parallel, deadline: 30s, children: [often, fail, open]}",
		"{name: wait, templateType: Suspend, deadline: 5s}",
		"{name: open, templateType: PodChaos, " + podFailure + "}",
		"{name: often, templateType: Schedule, deadline: 1m, schedule: {schedule: '@every 5s', type: PodChaos, podChaos: {action: pod-failure, " + onePod + "duration: 2s}}}",
		failStep,
	}
	for more, last := range map[string]string{"": "20s", "duration: 40s, ": "5s"} {
		e, err := loadText(t, workflowFault(more, steps...))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range e.Faults {
			o := f.ChaosMesh.Object
			got = append(got, fmt.Sprintf("%s %v %v %s %v", f.Name, f.At, f.Duration, o.GetName(), mapAt(o.Object, "spec")["duration"]))
		}
		want := []string{
			"f/often 1s 2s f.step-1 2s", "f/fail 1s 20s f.step-2 20s", "f/open 1s 30s f.step-3 30s", "f/fail#4 36s " + last + " f.step-4 " + last,
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestWorkflowRefusals(t *testing.T) {
	serial := func(name, children string) string {
		return "{name: " + name + ", templateType: Serial, children: [" + children + "]}"
	}
	bomb := []string{serial("all", "s0"), "{name: s40, templateType: Suspend, deadline: 1ms}"}
	for i := range 40 {
		bomb = append(bomb, serial(fmt.Sprint("s", i), fmt.Sprintf("s%d, s%[1]d", i+1)))
	}
	for text, want := range map[string]string{
		workflowFault("", serial("all", "fial"), failStep):                                                   `did you mean "fail"?`,
		workflowFault("", serial("all", "fail, all"), failStep):                                              "contains itself",
		workflowFault("", serial("all", "fail"), failStep, failStep):                                         "no other template has",
		workflowFault("duration: 20s, ", serial("all", "fail, fail"), failStep):                              "would never begin",
		workflowFault("", "{name: all, templateType: PodChaos, "+podFailure+"}"):                             "would never end",
		workflowFault("", "{name: all, templateType: Suspend, deadline: 1s}"):                                "would do nothing",
		workflowFault("", "{name: all, templateType: Task, task: {}}"):                                       "Task runs a container",
		workflowFault("", serial("all", strings.Repeat("fail, ", 101)), failStep):                            "101 faults",
		workflowFault("", serial("all", "fail"), strings.Replace(failStep, "{}", "{namespaces: [prod]}", 1)): `"prod" is not listed`,
		workflowFault("", bomb...): "over 1000 steps",
	} {
		_, err := loadText(t, text)
		wantError(t, err, want)
	}
}

package clustersuite

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Parts of a spec, whose pods are ours.
const (
	workload = `selector: {matchLabels: {suite: "yes"}},
  template: {metadata: {labels: {suite: "yes"}}, spec: {containers: [{name: main, image: first}]}}`
	secondImage   = `spec: {template: {spec: {containers: [{name: main, image: second}]}}}`
	claimTemplate = `{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	jobTemplate   = `template: {metadata: {labels: {suite: "yes"}}, spec: {restartPolicy: Never, containers: [{name: main, image: first}]}}`
)

// podsIn returns our pods that are in a phase, and not being deleted.
func (p *probe) podsIn(phase corev1.PodPhase) []corev1.Pod {
	return slices.DeleteFunc(must(p.pods.List(p.ctx, ours)).Items, func(pod corev1.Pod) bool {
		return pod.DeletionTimestamp != nil || pod.Status.Phase != phase
	})
}

func (p *probe) awaitPending(n int) (pods []corev1.Pod) {
	p.eventually(fmt.Sprintf("%d pods are pending", n), func() bool {
		pods = p.podsIn(corev1.PodPending)
		return len(pods) == n
	})
	return pods
}

// staysPending gives the controllers time to make a pod too many.
func (p *probe) staysPending(n int, when string) {
	time.Sleep(time.Second)
	pods := p.podsIn(corev1.PodPending)
	want(len(pods) == n, "%s, %d pods are pending, want %d", when, len(pods), n)
}

// start does what a node would.
func (p *probe) start(name string) {
	must(p.collection("v1", "Pod").merge(name, `status: {phase: Running, podIP: 192.0.2.7, podIPs: [{ip: 192.0.2.7}],
  conditions: [{type: Ready, status: "True", lastTransitionTime: "`+time.Now().UTC().Format(time.RFC3339)+`"}]}`, "status"))
}

func (p *probe) finish(name string, phase corev1.PodPhase) {
	must(p.collection("v1", "Pod").merge(name, `status: {phase: `+string(phase)+`}`, "status"))
}

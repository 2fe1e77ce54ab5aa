package clustersuite

import (
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func scale(p *probe) {
	for _, kind := range []string{"Deployment", "ReplicaSet", "StatefulSet"} {
		all, name := p.collection("apps/v1", kind), strings.ToLower(kind)
		must(all.add(name, strings.ReplaceAll(`spec: {replicas: 0, `+workload+`}`, `"yes"`, name)))
		stale := all.read(name, "scale")
		has(kind, stale, "status", `{replicas: 0, selector: suite=`+name+`}`)
		must(all.merge(name, `spec: {replicas: 1}`, "scale"))
		all.await(name, "status.replicas", "1")
		has(kind, all.read(name), "metadata.generation", "2")
		refused("a stale scale", metav1.StatusReasonConflict, errorOf(all.Update(p.ctx, stale, update, "scale")))
		refused("a negative scale", metav1.StatusReasonInvalid, errorOf(all.merge(name, `spec: {replicas: -1}`, "scale")))
		stale.SetResourceVersion("")
		must(all.Update(p.ctx, stale, update, "scale"))
		has(kind, all.read(name), "spec.replicas", "0")
	}
}

func recreate(p *probe) {
	deployments, pods := p.collection("apps/v1", "Deployment"), p.collection("v1", "Pod")
	must(deployments.add("a", `spec: {strategy: {type: Recreate}, `+workload+`}`))
	old := p.awaitPending(1)[0].Name
	must(pods.merge(old, `metadata: {finalizers: [example.com/hold]}`))
	must(deployments.merge("a", secondImage))
	p.awaitPending(0)
	p.staysPending(0, "while the old pod ends")
	must(pods.merge(old, `metadata: {finalizers: null}`))
	want(p.awaitPending(1)[0].Spec.Containers[0].Image == "second", "the new pod has the old image")
}

func revisions(p *probe) {
	deployments := p.collection("apps/v1", "Deployment")
	// Which of these a real controller leaves depends on the order of its events.
	underWay := []string{"True ReplicaSetUpdated", "True NewReplicaSetCreated", "True FoundNewReplicaSet"}
	awaitRevision := func(n string) {
		deployments.await("a", "metadata.annotations", `deployment.kubernetes.io/revision: "`+n+`"`)
	}
	must(deployments.add("a", `spec: {minReadySeconds: 3, `+workload+`}`))
	awaitRevision("1")
	deployments.awaitCondition("a", "Progressing", underWay...)
	name, began := p.awaitPending(1)[0].Name, time.Now().Truncate(time.Second)
	p.start(name)
	deployments.awaitCondition("a", "Progressing", "True NewReplicaSetAvailable")
	deployments.awaitCondition("a", "Available", "True MinimumReplicasAvailable")
	want(time.Since(began) >= 3*time.Second, "the pod was available before minReadySeconds")

	must(deployments.merge("a", secondImage))
	awaitRevision("2")
	deployments.awaitCondition("a", "Progressing", underWay...)
	must(deployments.merge("a", `spec: {`+workload+`}`))
	awaitRevision("3")
	has("after a label", must(deployments.merge("a", `metadata: {labels: {k: v}}`)), "metadata.generation", "3")
	has("after an annotation", must(deployments.merge("a", `metadata: {annotations: {k: v}}`)), "metadata.generation", "4")
}

func pauseAndDeadline(p *probe) {
	deployments := p.collection("apps/v1", "Deployment")
	must(deployments.add("a", `spec: {paused: true, progressDeadlineSeconds: 2, `+workload+`}`))
	deployments.awaitCondition("a", "Progressing", "Unknown DeploymentPaused")
	p.staysPending(0, "while a new Deployment is paused")
	must(deployments.merge("a", `spec: {paused: false}`))
	deployments.awaitCondition("a", "Progressing", "False ProgressDeadlineExceeded")

	must(deployments.merge("a", `spec: {paused: true}`))
	must(deployments.merge("a", secondImage))
	must(deployments.merge("a", `spec: {replicas: 2}`))
	for _, pod := range p.awaitPending(2) {
		want(pod.Spec.Containers[0].Image == "first", "a paused Deployment rolled out")
	}
}

func statefulSet(p *probe) {
	sets, claims := p.collection("apps/v1", "StatefulSet"), p.collection("v1", "PersistentVolumeClaim")
	next := func(name, image string) {
		pod := p.awaitPending(1)[0]
		p.staysPending(1, "before "+name+" is ready")
		got := fmt.Sprintln(pod.Name, pod.Spec.Containers[0].Image, pod.Spec.Hostname, pod.Spec.Subdomain, pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName)
		want(got == fmt.Sprintln(name, image, name, "peers", "data-"+name), "the next pod is %swant %s with the %s image", got, name, image)
		p.start(name)
	}
	must(sets.add("a", `spec: {replicas: 2, serviceName: peers, `+workload+`, volumeClaimTemplates: [`+claimTemplate+`]}`))
	next("a-0", "first")
	next("a-1", "first")
	sets.await("a", "status.readyReplicas", "2")
	has("a claim", claims.read("data-a-1"), "metadata.labels", `suite: "yes"`)
	refused("another Service", metav1.StatusReasonInvalid, errorOf(sets.merge("a", `spec: {serviceName: other}`)))

	must(sets.merge("a", `spec: {updateStrategy: {rollingUpdate: {partition: 1}}}`))
	must(sets.merge("a", secondImage))
	next("a-1", "second")
	ok(p.pods.Delete(p.ctx, "a-0", remove))
	next("a-0", "first")
	must(sets.merge("a", `spec: {updateStrategy: {rollingUpdate: {partition: 0}}}`))
	next("a-0", "second")
	sets.await("a", "status.currentRevision", at(sets.read("a"), "status.updateRevision"))

	must(sets.merge("a", `spec: {replicas: 1}`))
	sets.await("a", "status.replicas", "1")
	want(p.collection("v1", "Pod").gone("a-1") && !claims.gone("data-a-1"), "scaling down did not take the highest pod and leave its claim")
	must(sets.merge("a", `spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}`))
	p.eventually("the set owns its claim", func() bool { return len(claims.read("data-a-0").GetOwnerReferences()) == 1 })
	ok(sets.Delete(p.ctx, "a", remove))
	p.eventually("the claim goes with the set", func() bool { return claims.gone("data-a-0") })
}

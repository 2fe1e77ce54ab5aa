package clustersuite

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func jobCompletes(p *probe) {
	jobs := p.collection("batch/v1", "Job")
	must(jobs.add("a", `spec: {suspend: true, completions: 3, parallelism: 2, `+jobTemplate+`}`))
	jobs.awaitCondition("a", "Suspended", "True JobSuspended")
	p.staysPending(0, "while the Job is suspended")
	must(jobs.merge("a", `spec: {suspend: false}`))
	jobs.awaitCondition("a", "Suspended", "False JobResumed")
	refused("a Job's template", metav1.StatusReasonInvalid, errorOf(jobs.merge("a", secondImage)))
	for _, pod := range p.awaitPending(2) {
		p.finish(pod.Name, corev1.PodSucceeded)
	}
	jobs.await("a", "status.succeeded", "2")
	p.finish(p.awaitPending(1)[0].Name, corev1.PodSucceeded)
	jobs.awaitCondition("a", "Complete", "True CompletionsReached")
	want(at(jobs.read("a"), "status.completionTime") != "null", "a complete Job has no completion time")

	must(jobs.merge("a", `spec: {ttlSecondsAfterFinished: 2}`))
	p.eventually("the Job goes with its pods", func() bool { return jobs.gone("a") && len(p.podsIn(corev1.PodSucceeded)) == 0 })
}

func jobOrphansPods(p *probe) {
	jobs := p.collection("batch/v1", "Job")
	refused("a Job that always restarts", metav1.StatusReasonInvalid, errorOf(jobs.add("a", `spec: {template: {spec: {containers: [{name: a, image: a}]}}}`)))
	must(jobs.add("a", `spec: {`+jobTemplate+`}`))
	jobs.await("a", "status.active", "1")
	ok(jobs.Delete(p.ctx, "a", remove))
	p.eventually("the Job is gone", func() bool { return jobs.gone("a") })
	p.staysPending(1, "after the Job was deleted with no policy")
	want(len(p.awaitPending(1)[0].OwnerReferences) == 0, "the pod still has an owner")
}

func jobFails(p *probe) {
	jobs := p.collection("batch/v1", "Job")
	must(jobs.add("a", `spec: {backoffLimit: 0, `+jobTemplate+`}`))
	p.finish(p.awaitPending(1)[0].Name, corev1.PodFailed)
	jobs.awaitCondition("a", "Failed", "True BackoffLimitExceeded")
	must(jobs.add("b", `spec: {activeDeadlineSeconds: 2, `+jobTemplate+`}`))
	jobs.awaitCondition("b", "Failed", "True DeadlineExceeded")
	p.awaitPending(0)
}

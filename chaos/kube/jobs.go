package kube

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func (c *Cluster) syncJob(e *entry) {
	job := clone(e.object.(*batchv1.Job))
	if job.DeletionTimestamp != nil || ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return
	}
	if end, ended := endOf(job); ended {
		if ttl := job.Spec.TTLSecondsAfterFinished; ttl != nil && c.reached(e, end.Add(seconds(*ttl))) {
			c.delete(e, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)})
		}
		return
	}
	owned := c.claim(e, pods)
	countFinished(&job.Status, owned)
	active := unfinished(owned)
	suspend(job)
	want := wantedPods(job, int32(len(active)))
	if c.conclude(e, job, len(active)) {
		want = 0
	}
	active = c.resize(e, active, want, &job.Spec.Template)
	up, _ := c.countReady(e, active, 0)
	job.Status.Active, job.Status.Ready = int32(len(active)), &up
	if !equality.Semantic.DeepEqual(job.Status, e.object.(*batchv1.Job).Status) {
		editStatus(c, e, func(o *batchv1.Job) { o.Status = job.Status })
	}
}

// countFinished counts each pod once, so that the counts outlive the pods.
func countFinished(status *batchv1.JobStatus, owned []*entry) {
	for _, p := range owned {
		switch phase := p.object.(*corev1.Pod).Status.Phase; {
		case p.counted:
		case phase == corev1.PodSucceeded:
			p.counted = true
			status.Succeeded++
		case phase == corev1.PodFailed:
			p.counted = true
			status.Failed++
		}
	}
}

func suspend(job *batchv1.Job) {
	if *job.Spec.Suspend {
		job.Status.StartTime = nil
		setJobCondition(job, batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended")
		return
	}
	job.Status.StartTime = cmp.Or(job.Status.StartTime, new(now()))
	if slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == batchv1.JobSuspended }) {
		setJobCondition(job, batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed")
	}
}

func wantedPods(job *batchv1.Job, active int32) int32 {
	switch s := job.Spec; {
	case *s.Suspend:
		return 0
	case s.Completions != nil:
		return max(0, min(*s.Parallelism, *s.Completions-job.Status.Succeeded))
	case job.Status.Succeeded > 0: // Its pods share a queue, which is now empty.
		return active
	}
	return *job.Spec.Parallelism
}

// conclude gives a Job its last conditions if it has ended, and reports whether it has.
func (c *Cluster) conclude(e *entry, job *batchv1.Job, active int) bool {
	end := func(interim, final batchv1.JobConditionType, reason string) {
		setJobCondition(job, interim, corev1.ConditionTrue, reason)
		setJobCondition(job, final, corev1.ConditionTrue, reason)
	}
	switch s, status := job.Spec, &job.Status; {
	case status.Failed > *s.BackoffLimit:
		end(batchv1.JobFailureTarget, batchv1.JobFailed, batchv1.JobReasonBackoffLimitExceeded)
	case active == 0 && status.Succeeded >= ptr.Deref(s.Completions, 1):
		end(batchv1.JobSuccessCriteriaMet, batchv1.JobComplete, batchv1.JobReasonCompletionsReached)
		status.CompletionTime = new(now())
	case s.ActiveDeadlineSeconds != nil && status.StartTime != nil && c.reached(e, status.StartTime.Add(seconds(*s.ActiveDeadlineSeconds))):
		end(batchv1.JobFailureTarget, batchv1.JobFailed, batchv1.JobReasonDeadlineExceeded)
	default:
		return false
	}
	return true
}

func setJobCondition(job *batchv1.Job, kind batchv1.JobConditionType, status corev1.ConditionStatus, reason string) {
	condition := batchv1.JobCondition{Type: kind, Status: status, Reason: reason, LastProbeTime: now(), LastTransitionTime: now()}
	switch i := slices.IndexFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type == kind }); {
	case i < 0:
		job.Status.Conditions = append(job.Status.Conditions, condition)
	case job.Status.Conditions[i].Status != status:
		job.Status.Conditions[i] = condition
	}
}

func endOf(job *batchv1.Job) (at time.Time, ended bool) {
	for _, c := range job.Status.Conditions {
		if (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue {
			return c.LastTransitionTime.Time, true
		}
	}
	return time.Time{}, false
}

package kube

import (
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shakedown/shakedown/chaos/kube/internal/builtin"
)

// The reasons of a Deployment's Progressing condition.
const (
	rolloutUnderWay = "ReplicaSetUpdated"
	rolloutComplete = "NewReplicaSetAvailable"
	rolloutPaused   = "DeploymentPaused"
	rolloutTimedOut = "ProgressDeadlineExceeded"
)

func (c *Cluster) deploymentStatus(e *entry, r rollout) appsv1.DeploymentStatus {
	status := appsv1.DeploymentStatus{ObservedGeneration: r.Generation}
	var wanted int32
	for _, set := range r.sets() {
		s := replicaSet(set)
		wanted += *s.Spec.Replicas
		status.Replicas += s.Status.Replicas
		status.ReadyReplicas += s.Status.ReadyReplicas
		status.AvailableReplicas += s.Status.AvailableReplicas
	}
	if r.current != nil {
		status.UpdatedReplicas = replicaSet(r.current).Status.Replicas
	}
	status.UnavailableReplicas = max(0, wanted-status.AvailableReplicas)
	progress := r.progress(status)
	if progress.Reason == rolloutUnderWay {
		c.wake(e, r.deadline(progress))
	}
	status.Conditions = []appsv1.DeploymentCondition{r.availability(status), progress}
	return status
}

// condition returns the Deployment's condition of this type, or zero.
func (r rollout) condition(kind appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	for _, condition := range r.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return appsv1.DeploymentCondition{}
}

// revise returns a condition, with the times that it has had for as long as it has said the same.
func (r rollout) revise(kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) appsv1.DeploymentCondition {
	condition := r.condition(kind)
	if condition.Status != status {
		condition.LastTransitionTime = now()
	}
	if condition.Reason != reason || condition.Message != message {
		condition.LastUpdateTime = now()
	}
	condition.Type, condition.Status, condition.Reason, condition.Message = kind, status, reason, message
	return condition
}

func (r rollout) availability(status appsv1.DeploymentStatus) appsv1.DeploymentCondition {
	_, tolerated, err := builtin.RolloutLimits(r.Deployment)
	must(err)
	if status.AvailableReplicas < *r.Spec.Replicas-tolerated {
		return r.revise(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
	return r.revise(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
}

func (r rollout) progress(status appsv1.DeploymentStatus) appsv1.DeploymentCondition {
	subject := fmt.Sprintf("Deployment %q", r.Name)
	if r.current != nil {
		subject = fmt.Sprintf("ReplicaSet %q", r.current.name)
	}
	const kind = appsv1.DeploymentProgressing
	was, before, want := r.condition(kind), r.Status, *r.Spec.Replicas
	same, updated := strings.HasPrefix(was.Message, subject), status.UpdatedReplicas == status.Replicas
	advanced := status.UpdatedReplicas > before.UpdatedReplicas || status.AvailableReplicas > before.AvailableReplicas ||
		status.Replicas-status.UpdatedReplicas < before.Replicas-before.UpdatedReplicas
	switch {
	case r.Spec.Paused:
		return r.revise(kind, corev1.ConditionUnknown, rolloutPaused, "Deployment is paused")
	case same && updated && was.Reason == rolloutComplete: // Scaling, or losing a pod, is no new rollout.
		return was
	case updated && status.Replicas == want && status.AvailableReplicas == want:
		return r.revise(kind, corev1.ConditionTrue, rolloutComplete, subject+" has successfully progressed.")
	case advanced || !same || was.Reason == rolloutComplete:
		condition := r.revise(kind, corev1.ConditionTrue, rolloutUnderWay, subject+" is progressing.")
		condition.LastUpdateTime = now()
		return condition
	case !time.Now().Before(r.deadline(was)):
		return r.revise(kind, corev1.ConditionFalse, rolloutTimedOut, subject+" has timed out progressing.")
	}
	return was
}

func (r rollout) deadline(progress appsv1.DeploymentCondition) time.Time {
	return progress.LastUpdateTime.Add(seconds(*r.Spec.ProgressDeadlineSeconds))
}

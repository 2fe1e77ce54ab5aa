package executor

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

const (
	labelEnvironment = "environmentName"
	labelManaged     = "managed"
	labelFunction    = "functionName"
	// annotationImage is the image that was asked for: a webhook may rewrite the one in the spec.
	annotationImage = "shakedown.dev/image"
)

// warmPod names the pod itself, so that a request sent twice makes only one.
func warmPod(env fission.Environment, port int) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:      "poolmgr-" + env.Name + "-" + strings.ToLower(rand.Text()[:10]),
			Namespace: env.Namespace,
			Labels: map[string]string{
				"executorType": fission.ExecutorType, labelEnvironment: env.Name, labelManaged: "true",
				fission.KindLabel: "pod", // keeps the executor off the pods of a real Fission
			},
			Annotations: map[string]string{annotationImage: env.Image},
		},
		Spec: corev1.PodSpec{
			// A restarted container would be ready, and have forgotten its function.
			RestartPolicy:                corev1.RestartPolicyNever,
			AutomountServiceAccountToken: new(false),
			Containers: []corev1.Container{{
				Name: "runtime", Image: env.Image,
				Ports: []corev1.ContainerPort{{ContainerPort: int32(port)}},
				ReadinessProbe: &corev1.Probe{
					ProbeHandler:  corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: intstr.FromInt(port)}},
					PeriodSeconds: 1,
				},
			}},
		},
	}
}

func specialized(pod *corev1.Pod, fn fission.Function) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.Labels[labelManaged] = "false"
	pod.Labels[labelFunction] = fn.Metadata.Name
	pod.Labels["functionNamespace"] = fn.Metadata.Namespace
	pod.Labels["functionUid"] = string(fn.Metadata.UID)
	return pod
}

func isWarm(pod *corev1.Pod) bool { return pod.Labels[labelManaged] == "true" }

func runs(pod *corev1.Pod, env, image string) bool {
	return pod.Labels[labelEnvironment] == env && pod.Annotations[annotationImage] == image
}

func isReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.PodIP != "" &&
		slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
}

// hasFailed reports whether a pod has ended, or has had its time to be ready.
func hasFailed(pod *corev1.Pod, timeout time.Duration) bool {
	ended := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded
	return ended || !isReady(pod) && time.Since(pod.CreationTimestamp.Time) > timeout
}

func byAge(a, b *corev1.Pod) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

// byKeepOrder puts first the pods that are best kept: the ready, and then the oldest.
func byKeepOrder(a, b *corev1.Pod) int {
	switch readyA, readyB := isReady(a), isReady(b); {
	case readyA == readyB:
		return byAge(a, b)
	case readyA:
		return -1
	}
	return 1
}

package kube_test

import (
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/kube"
)

// These need a node, so the suite for real clusters cannot have them.
func TestDeploymentRollsOutAndGoesWithItsNamespace(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, client kubernetes.Interface) {
		check(t, c.CreateNamespace("team"))
		c.SetPodQuota("team", 1)
		deployments, labels := client.AppsV1().Deployments("team"), map[string]string{"app": "web"}
		_, err := deployments.Create(t.Context(), &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(4)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "v1"}}},
			},
		}}, metav1.CreateOptions{})
		check(t, err)
		if n := len(c.Pods()); n != 1 {
			t.Fatalf("%d pods under a quota of 1", n)
		}
		c.SetPodQuota("team", -1)
		time.Sleep(time.Minute)
		old := c.Pods()

		patch := `{"spec":{"template":{"spec":{"containers":[{"name":"main","image":"v2"}]}}}}`
		_, err = deployments.Patch(t.Context(), "web", types.StrategicMergePatchType, []byte(patch), metav1.PatchOptions{})
		check(t, err)
		for range 20 {
			d, err := deployments.Get(t.Context(), "web", metav1.GetOptions{})
			check(t, err)
			if d.Status.ReadyReplicas < 3 || d.Status.Replicas > 5 {
				t.Fatalf("mid-rollout the status is %+v, want at least 3 ready and at most 5 in all", d.Status)
			}
			time.Sleep(300 * time.Millisecond)
		}
		if pods := c.Pods(); len(pods) != 4 || slices.ContainsFunc(pods, func(p kube.Pod) bool { return slices.Contains(old, p) }) {
			t.Errorf("the rollout went from %v to %v, want 4 new pods", old, pods)
		}

		check(t, c.DeleteNamespace("team"))
		time.Sleep(10 * time.Second)
		if c.HasNamespace("team") || len(c.Pods()) > 0 {
			t.Errorf("10s after its deletion the namespace is there, or its pods are: %v", c.Pods())
		}
	})
}

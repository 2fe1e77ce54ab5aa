package kube_test

import (
	"fmt"
	"slices"
	"strings"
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

const claimSpec = `accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}`

func names(c *kube.Cluster, kind string) string {
	var found []string
	for _, o := range c.Objects() {
		if o.Kind == kind {
			found = append(found, o.GetName())
		}
	}
	return strings.Join(found, " ")
}

func TestPodWaitsForWhatItNeeds(t *testing.T) {
	for _, tt := range []struct{ spec, waiting, path, object string }{
		{containers + `, volumes: [{name: a, secret: {secretName: a}}]`, `secret \"a\" not found`, "secrets", ``},
		{containers + `, volumes: [{name: a, projected: {sources: [{configMap: {name: a}}]}}]`, "ContainerCreating", "configmaps", ``},
		{containers + `, volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]`, "ContainerCreating", "persistentvolumeclaims", `spec: {` + claimSpec + `}`},
		{`containers: [{name: a, image: a, envFrom: [{secretRef: {name: a}}, {secretRef: {name: b, optional: true}}]}]`, "CreateContainerConfigError", "secrets", ``},
		{`containers: [{name: a, image: a, env: [{name: A, valueFrom: {configMapKeyRef: {name: a, key: k}}}]}]`, "CreateContainerConfigError", "configmaps", `data: {k: v}`},
	} {
		inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
			succeed(t, c, "POST", core+"pods", `{metadata: {name: a}, spec: {`+tt.spec+`}}`)
			time.Sleep(time.Minute)
			c.StartPods()
			contains(t, tt.spec, succeed(t, c, "GET", core+"pods/a", ""), `"phase":"Pending"`, tt.waiting)
			succeed(t, c, "POST", core+tt.path, `{metadata: {name: a}, `+tt.object+`}`)
			contains(t, tt.spec, succeed(t, c, "GET", core+"pods/a", ""), `"phase":"Running"`)
		})
	}
}

func TestDeploymentWaitsForItsServiceAccount(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		spec := strings.Replace(workload, containers, containers+", serviceAccountName: web", 1)
		succeed(t, c, "POST", apps+"deployments", `{metadata: {name: a}, spec: {`+spec+`}}`)
		before := len(c.Pods())
		succeed(t, c, "POST", core+"serviceaccounts", `metadata: {name: web}`)
		if after := len(c.Pods()); before != 0 || after != 1 {
			t.Errorf("%d pods before the account and %d after, want 0 and 1", before, after)
		}
	})
}

func TestJobRunsToItsEndAndExpires(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		succeed(t, c, "POST", batch+"jobs", `{metadata: {name: a}, spec: {completions: 3, parallelism: 2, backoffLimit: 0, ttlSecondsAfterFinished: 60, `+jobPods+`}}`)
		time.Sleep(2 * time.Second)
		contains(t, "running", succeed(t, c, "GET", batch+"jobs/a", ""), `"active":2`, `"ready":2`)
		c.KillPod(c.Pods()[0])
		time.Sleep(30 * time.Second)
		contains(t, "ended", succeed(t, c, "GET", batch+"jobs/a", ""), `"succeeded":3`, `"type":"Complete"`, "completionTime")
		contains(t, "its pods", succeed(t, c, "GET", core+"pods", ""), `"phase":"Succeeded"`, `"reason":"Completed"`)
		time.Sleep(time.Minute)
		if left := names(c, "Job") + names(c, "Pod"); left != "" {
			t.Errorf("after its time to live, %s is left", left)
		}
	})
}

func TestStatefulSetGetsVolumesAndGivesThemBack(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		expect := func(when, pods, claims string, volumes int) {
			t.Helper()
			got := fmt.Sprintf("%s; %s; %d", names(c, "Pod"), names(c, "PersistentVolumeClaim"), len(strings.Fields(names(c, "PersistentVolume"))))
			if want := fmt.Sprintf("%s; %s; %d", pods, claims, volumes); got != want {
				t.Errorf("%s: got %q, want %q", when, got, want)
			}
		}
		succeed(t, c, "POST", apps+"statefulsets", `{metadata: {name: a}, spec: {replicas: 2, podManagementPolicy: Parallel, ordinals: {start: 1}, `+workload+`,
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}, spec: {`+claimSpec+`}}]}}`)
		expect("at once", "a-1 a-2", "data-a-1 data-a-2", 2)
		time.Sleep(time.Minute)
		contains(t, "started", succeed(t, c, "GET", apps+"statefulsets/a", ""), `"readyReplicas":2`)
		succeed(t, c, "PATCH", core+"persistentvolumeclaims/data-a-1", `spec: {resources: {requests: {storage: 2Gi}}}`)
		contains(t, "grown", succeed(t, c, "GET", core+"persistentvolumeclaims/data-a-1", ""), `"capacity":{"storage":"2Gi"}`)

		succeed(t, c, "PATCH", apps+"statefulsets/a/scale", `spec: {replicas: 1}`)
		succeed(t, c, "DELETE", core+"persistentvolumeclaims/data-a-1", "")
		time.Sleep(time.Minute)
		expect("with a deleted claim in use", "a-1", "data-a-1", 1)
		succeed(t, c, "DELETE", apps+"statefulsets/a", "")
		time.Sleep(time.Minute)
		expect("at the end", "", "", 0)
	})
}

func TestDaemonSetKeepsOnePodOnTheNode(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		contains(t, "the nodes", succeed(t, c, "GET", "/api/v1/nodes", ""), `"name":"node"`, `"type":"Ready","status":"True"`)
		succeed(t, c, "POST", apps+"daemonsets", `{metadata: {name: a}, spec: {`+workload+`}}`)
		time.Sleep(time.Minute)
		succeed(t, c, "PATCH", apps+"daemonsets/a", `spec: {template: {spec: {containers: [{name: main, image: second}]}}}`)
		contains(t, "updating", succeed(t, c, "GET", apps+"daemonsets/a", ""), `"numberUnavailable":1`)
		time.Sleep(time.Minute)
		contains(t, "updated", succeed(t, c, "GET", apps+"daemonsets/a", ""), `"numberReady":1`, `"updatedNumberScheduled":1`, `"observedGeneration":2`)
		if pods := succeed(t, c, "GET", core+"pods", ""); len(c.Pods()) != 1 || strings.Contains(pods, `"first"`) {
			t.Errorf("the pods are %s, want one of the second image", pods)
		}
	})
}

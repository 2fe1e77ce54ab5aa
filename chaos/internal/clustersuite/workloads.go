package clustersuite

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

var podSpec = corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "example.invalid/main"}}}

// statusAndGeneration uses an Ingress because no controller writes to one.
func statusAndGeneration(p *probe) {
	ingresses := p.NetworkingV1().Ingresses(p.namespace)
	in := must(ingresses.Create(p.ctx, newIngress(), create))
	want(in.Generation == 1 && len(in.Status.LoadBalancer.Ingress) == 0, "a new object has generation %d and status %v", in.Generation, in.Status)

	in.Status, in.Spec.DefaultBackend.Service.Name = newIngress().Status, "ignored"
	in = must(ingresses.UpdateStatus(p.ctx, in, update))
	want(in.Generation == 1 && in.Spec.DefaultBackend.Service.Name == "first" && len(in.Status.LoadBalancer.Ingress) == 1, "a status update left %v", in)

	in.Status.LoadBalancer.Ingress, in.Spec.DefaultBackend.Service.Name = nil, "second"
	in = must(ingresses.Update(p.ctx, in, update))
	want(in.Generation == 2 && len(in.Status.LoadBalancer.Ingress) == 1, "a spec update left %v", in)

	in.Labels = nil
	want(must(ingresses.Update(p.ctx, in, update)).Generation == 2, "a label made a new generation")
}

func newIngress() *networkingv1.Ingress {
	in := &networkingv1.Ingress{ObjectMeta: named("a")}
	in.Spec.DefaultBackend = &networkingv1.IngressBackend{
		Service: &networkingv1.IngressServiceBackend{Name: "first", Port: networkingv1.ServiceBackendPort{Number: 80}},
	}
	in.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{Hostname: "example.invalid"}}
	return in
}

func deploymentKeepsReplicas(p *probe) {
	deployments, template := p.AppsV1().Deployments(p.namespace), named("")
	must(deployments.Create(p.ctx, &appsv1.Deployment{ObjectMeta: named("d"), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(2)),
		Selector: &metav1.LabelSelector{MatchLabels: template.Labels},
		Template: corev1.PodTemplateSpec{ObjectMeta: template, Spec: podSpec},
	}}, create))
	await := func(what string, n int) (pods []corev1.Pod) {
		p.eventually(what, func() bool {
			pods = slices.DeleteFunc(must(p.pods.List(p.ctx, ours)).Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
			return len(pods) == n
		})
		return pods
	}
	pods := await("there are two pods", 2)
	taken := pods[0].Name
	must(p.pods.Patch(p.ctx, taken, types.MergePatchType, []byte(`{"metadata":{"labels":{"suite":"no"}}}`), metav1.PatchOptions{}))
	await("a relabelled pod is replaced", 2)
	p.eventually("it is let go", func() bool { return len(must(p.pods.Get(p.ctx, taken, get)).OwnerReferences) == 0 })
	ok(p.pods.Delete(p.ctx, pods[1].Name, remove))
	await("a deleted pod is replaced", 2)
	must(deployments.Patch(p.ctx, "d", types.MergePatchType, []byte(`{"spec":{"replicas":1}}`), metav1.PatchOptions{}))
	await("it scales down", 1)
	ok(deployments.Delete(p.ctx, "d", remove))
	await("the pods go with it", 0)
	want(must(p.pods.Get(p.ctx, taken, get)).DeletionTimestamp == nil, "the relabelled pod went too")
}

func quota(p *probe) {
	quotas := p.CoreV1().ResourceQuotas(p.namespace)
	hard := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}
	must(quotas.Create(p.ctx, &corev1.ResourceQuota{ObjectMeta: named("q"), Spec: corev1.ResourceQuotaSpec{Hard: hard}}, create))
	p.eventually("the quota is in force", func() bool { return len(must(quotas.Get(p.ctx, "q", get)).Status.Used) == 1 })
	add := func(name string) error {
		return errorOf(p.pods.Create(p.ctx, &corev1.Pod{ObjectMeta: named(name), Spec: podSpec}, create))
	}
	p.eventually("the first pod is admitted", func() bool { return add("a") == nil })
	err := add("b")
	want(apierrors.IsForbidden(err) && strings.Contains(err.Error(), "exceeded quota: q"), "a pod past the quota got the error %v", err)
	ok(p.pods.Delete(p.ctx, "a", remove))
	p.eventually("its place is free", func() bool { return add("b") == nil })
}

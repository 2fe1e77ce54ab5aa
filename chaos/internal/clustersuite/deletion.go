package clustersuite

import (
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func held(meta metav1.ObjectMeta) metav1.ObjectMeta {
	meta.Finalizers = []string{"example.com/hold"}
	return meta
}

func (p *probe) unhold(name string) {
	must(p.patch(name, types.MergePatchType, `{"metadata":{"finalizers":null}}`))
}

func (p *probe) terminating(name string) bool {
	return must(p.configMaps.Get(p.ctx, name, get)).DeletionTimestamp != nil
}

func finalizers(p *probe) {
	p.add(held(named("a")))
	ok(p.configMaps.Delete(p.ctx, "a", remove))
	want(p.terminating("a"), "a deleted object has no deletion timestamp")
	refused("a late finalizer", metav1.StatusReasonInvalid, errorOf(p.patch("a", types.MergePatchType, `{"metadata":{"finalizers":["example.com/late"]}}`)))
	reply := must(p.patch("a", types.MergePatchType, `{"metadata":{"finalizers":null}}`))
	want(len(reply.Finalizers) == 0, "the reply to removing the last finalizer lists %v", reply.Finalizers)
	want(p.gone("a"), "an object outlived its last finalizer")
}

func owners(p *probe) {
	family := func(policy metav1.DeletionPropagation, child metav1.ObjectMeta) {
		owner := p.add(named(child.Name + "-owner"))
		child.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
		p.add(child)
		// A real garbage collector that has yet to see the child does not wait for
		// it. It sees objects in order, so it has once it collects a later one.
		stray := named(child.Name + "-stray")
		stray.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "nobody", UID: "nobody"}}
		p.add(stray)
		p.eventually("an object with no living owner is collected", func() bool { return p.gone(stray.Name) })
		ok(p.configMaps.Delete(p.ctx, owner.Name, metav1.DeleteOptions{PropagationPolicy: &policy}))
	}
	family(metav1.DeletePropagationBackground, named("a"))
	p.eventually("the dependent follows its owner", func() bool { return p.gone("a") })

	family(metav1.DeletePropagationOrphan, named("b"))
	p.eventually("the orphan's owner is gone", func() bool { return p.gone("b-owner") })
	want(len(must(p.configMaps.Get(p.ctx, "b", get)).OwnerReferences) == 0, "an orphan has an owner")

	family(metav1.DeletePropagationForeground, held(named("c")))
	p.eventually("the dependent is deleted", func() bool { return p.terminating("c") })
	want(p.terminating("c-owner"), "the owner is not waiting for its dependent")
	p.unhold("c")
	p.eventually("the owner follows its dependent", func() bool { return p.gone("c-owner") })
}

func namespaceRemoval(p *probe) {
	namespaces := p.CoreV1().Namespaces()
	createOne := func() error {
		return errorOf(p.configMaps.Create(p.ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "late-"}}, create))
	}
	p.add(named("plain"))
	p.add(held(named("held")))
	ok(namespaces.Delete(p.ctx, p.namespace, remove))
	p.eventually("creates are refused", func() bool { return apierrors.HasStatusCause(createOne(), corev1.NamespaceTerminatingCause) })
	p.eventually("the contents are deleted", func() bool { return p.gone("plain") && p.terminating("held") })
	phase := must(namespaces.Get(p.ctx, p.namespace, get)).Status.Phase
	want(phase == corev1.NamespaceTerminating, "a namespace that a finalizer holds is %s", phase)
	p.unhold("held")
	p.eventually("the namespace is gone", func() bool { return apierrors.IsNotFound(errorOf(namespaces.Get(p.ctx, p.namespace, get))) })
	p.eventually("creates find no namespace", func() bool { return apierrors.IsNotFound(createOne()) })
}

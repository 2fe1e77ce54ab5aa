package clustersuite

import (
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// managers lists those of u, as "name Operation" or "name Operation status".
func managers(u *unstructured.Unstructured) string {
	var all []string
	for _, e := range u.GetManagedFields() {
		all = append(all, strings.TrimSpace(fmt.Sprint(e.Manager, " ", e.Operation, " ", e.Subresource)))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func applyAndConflict(p *probe) {
	configs := p.collection("v1", "ConfigMap")
	refused("an apply with no manager", metav1.StatusReasonInvalid, errorOf(configs.apply("", "a", `data: {}`)))
	must(configs.apply("one", "a", `data: {a: "1", b: "1"}`))
	has("two managers", must(configs.apply("two", "a", `data: {b: "1", c: "2"}`)), "data", `{a: "1", b: "1", c: "2"}`)
	err := errorOf(configs.apply("two", "a", `data: {a: "2"}`))
	want(apierrors.IsConflict(err) && apierrors.HasStatusCause(err, metav1.CauseTypeFieldManagerConflict), "another's field got the error %v", err)
	has("a field that is shared stays", must(configs.apply("one", "a", `{}`)), "data", `{b: "1", c: "2"}`)

	edited := must(configs.merge("a", `data: {c: "3"}`))
	want(managers(edited) == "editor Update, two Apply", "after a patch the managers are %s", managers(edited))
	refused("a field that a patch took", metav1.StatusReasonConflict, errorOf(configs.apply("two", "a", `data: {c: "2"}`)))
	forced := must(configs.Apply(p.ctx, "a", configs.object("a", `data: {c: "2"}`), metav1.ApplyOptions{FieldManager: "two", Force: true}))
	has("a forced apply", forced, "data", `{c: "2"}`)
	want(managers(forced) == "two Apply", "after force the managers are %s", managers(forced))
}

func applyOverUpdate(p *probe) {
	configs := p.collection("v1", "ConfigMap")
	must(configs.Create(p.ctx, configs.object("a", `data: {a: "1", b: "1"}`), metav1.CreateOptions{FieldManager: "maker"}))
	must(configs.merge("a", `data: {b: "2"}`))
	for key, owner := range map[string]string{"a": "maker", "b": "editor"} {
		err := errorOf(configs.apply("one", "a", `data: {`+key+`: "3"}`))
		want(apierrors.IsConflict(err) && strings.Contains(err.Error(), owner), "applying %s got the error %v, want a conflict with %s", key, err, owner)
	}
	applied := must(configs.apply("one", "a", `data: {c: "3"}`))
	want(managers(applied) == "editor Update, maker Update, one Apply", "the managers are %s", managers(applied))

	// Defaults fill in this atomic list, so each apply seems to change it, and at a later time.
	sets := p.collection("apps/v1", "StatefulSet")
	const spec = `spec: {replicas: 0, ` + workload + `, volumeClaimTemplates: [` + claimTemplate + `]}`
	must(sets.apply("one", "b", spec))
	sets.await("b", "status.observedGeneration", "1")
	time.Sleep(1100 * time.Millisecond)
	was := sets.read("b").GetResourceVersion()
	want(must(sets.apply("one", "b", spec)).GetResourceVersion() == was, "the same apply again made a new version")
}

func applyStatus(p *probe) {
	ingresses := p.collection("networking.k8s.io/v1", "Ingress")
	const both = `{spec: {defaultBackend: {service: {name: %s, port: {number: 80}}}}, status: {loadBalancer: {ingress: [{hostname: %[1]s.invalid}]}}}`
	refused("the status of nothing", metav1.StatusReasonNotFound, errorOf(ingresses.apply("one", "a", fmt.Sprintf(both, "first"), "status")))
	has("an apply", must(ingresses.apply("one", "a", fmt.Sprintf(both, "first"))), "status.loadBalancer", `{}`)
	in := must(ingresses.apply("two", "a", fmt.Sprintf(both, "second"), "status"))
	has("an apply of the status", in, "spec.defaultBackend.service.name", "first")
	has("an apply of the status", in, "status.loadBalancer.ingress", `[{hostname: second.invalid}]`)
	want(managers(in) == "one Apply, two Apply status", "the managers are %s", managers(in))
	refused("another's status", metav1.StatusReasonConflict, errorOf(ingresses.apply("one", "a", fmt.Sprintf(both, "first"), "status")))
}

func applyCustom(p *probe) {
	widgets := p.widgets()
	must(widgets.apply("one", "a", `{metadata: {finalizers: [example.com/one]}, spec: {colour: red, ports: [{name: a}]}}`))
	w := must(widgets.apply("two", "a", `{metadata: {finalizers: [example.com/two]}, spec: {size: 2, ports: [{name: b, number: 81}]}}`))
	has("two managers", w, "spec", `{colour: red, size: 2, ports: [{name: a, number: 80}, {name: b, number: 81}]}`)
	has("two managers", w, "metadata.finalizers", `[example.com/one, example.com/two]`)
	refused("another's field", metav1.StatusReasonConflict, errorOf(widgets.apply("two", "a", `spec: {colour: blue}`)))
	want(errorOf(widgets.apply("two", "a", `spec: {stray: 1}`)) != nil, "a field that the schema lacks was applied")
	has("a field that is let go", must(widgets.apply("two", "a", `spec: {}`)), "spec", `{colour: red, size: 1, ports: [{name: a, number: 80}]}`)

	w = must(widgets.apply("two", "a", `{spec: {colour: blue}, status: {phase: Done}}`, "status"))
	has("an apply of the status", w, "status.phase", "Done")
	has("an apply of the status", w, "spec.colour", "red")
	refused("another's status", metav1.StatusReasonConflict, errorOf(widgets.apply("one", "a", `status: {phase: Lost}`, "status")))
	has("no finalizer", must(widgets.apply("one", "a", `spec: {colour: red}`)), "metadata.finalizers", "null")
}

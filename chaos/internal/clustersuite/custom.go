package clustersuite

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

func (p *probe) widgets() collection { return p.collection("suite.example.com/v1", "Widget") }

func customSchema(p *probe) {
	widgets := p.widgets()
	w := must(widgets.add("a", `{metadata: {stray: 1}, stray: 1, status: {phase: Sent},
  spec: {colour: red, stray: 1, size: null, note: null, limit: 50%, extra: {kept: 1}, ports: [{name: a, stray: 1}]}}`))
	has("a new object", w, "spec", `{colour: red, size: 1, limit: 50%, extra: {kept: 1}, ports: [{name: a, number: 80}]}`)
	has("a new object", w, "status", `{phase: New}`)
	has("a new object", w, "stray", `null`)
	has("a new object", w, "metadata.stray", `null`)
	w = must(widgets.merge("a", `{spec: {note: a}}`))
	same := must(widgets.merge("a", `{spec: {stray: 2, size: null}}`))
	want(same.GetResourceVersion() == w.GetResourceVersion(), "a patch that was all pruned or defaulted made a new version")

	for spec, path := range map[string]string{
		`{}`: "spec.colour", `{colour: green}`: "spec.colour", `{colour: red, size: 10}`: "spec.size", `{colour: red, size: one}`: "spec.size",
		`{colour: red, note: "1"}`: "spec.note", `{colour: red, since: noon}`: "spec.since", `{colour: red, limit: true}`: "spec.limit",
		`{colour: red, ports: [{name: a}, {name: a}]}`: "spec.ports[1]",
	} {
		err := errorOf(widgets.add("b", "spec: "+spec))
		refused(spec, metav1.StatusReasonInvalid, err)
		want(strings.Contains(err.Error(), path+":"), "%s: the error %q does not name %s", spec, err, path)
	}
	refused("a bad status", metav1.StatusReasonInvalid, errorOf(widgets.merge("a", `{status: {size: one}}`, "status")))

	must(widgets.add("b", `spec: {colour: blue}`))
	blue := must(widgets.List(p.ctx, metav1.ListOptions{FieldSelector: "spec.colour=blue"})).Items
	want(len(blue) == 1 && blue[0].GetName() == "b", "a selectable field selected %v", blue)
	refused("a field that is not selectable", metav1.StatusReasonBadRequest, errorOf(widgets.List(p.ctx, metav1.ListOptions{FieldSelector: "spec.size=1"})))
}

func customSubresources(p *probe) {
	widgets := p.widgets()
	must(widgets.add("a", `spec: {colour: red}`))
	w := must(widgets.merge("a", `{spec: {size: 5}, status: {size: 2, selector: a=b}}`, "status"))
	has("after a status patch", w, "spec.size", "1")
	has("a scale", widgets.read("a", "scale"), "status", `{replicas: 2, selector: a=b}`)
	has("a patched scale", must(widgets.merge("a", `{spec: {replicas: 3}}`, "scale")), "spec.replicas", "3")
	has("after scaling", widgets.read("a"), "spec.size", "3")
	has("after scaling", widgets.read("a"), "metadata.generation", "2")
	refused("a scale past the schema", metav1.StatusReasonInvalid, errorOf(widgets.merge("a", `{spec: {replicas: 10}}`, "scale")))

	gadgets := p.collection("suite.example.com/v1", "Gadget")
	has("with no subresource", must(gadgets.add("a", `status: {phase: Sent}`)), "status.phase", "Sent")
	has("with no subresource", must(gadgets.merge("a", `status: {phase: Changed}`)), "metadata.generation", "2")
	refused("an undeclared status", metav1.StatusReasonNotFound, errorOf(gadgets.merge("a", `{}`, "status")))
	refused("an undeclared scale", metav1.StatusReasonNotFound, errorOf(gadgets.Get(p.ctx, "a", get, "scale")))
}

func customVersions(p *probe) {
	beta, stable := p.collection("suite.example.com/v1beta1", "Gadget"), p.collection("suite.example.com/v1", "Gadget")
	w := must(beta.Watch(p.ctx, metav1.ListOptions{ResourceVersion: "0"}))
	defer w.Stop()
	g := must(beta.add("a", `spec: {shared: one, old: lost}`))
	has("the old version", g, "spec", `{shared: one}`)
	has("the stored version", stable.read("a"), "spec", `{shared: one, added: later}`)
	has("a watch of the old version", (<-w.ResultChan()).Object.(*unstructured.Unstructured), "apiVersion", "suite.example.com/v1beta1")
	has("a patch of the old version", must(beta.merge("a", `spec: {shared: two}`)), "apiVersion", "suite.example.com/v1beta1")
	has("an apply to the old version", must(beta.apply("one", "a", `spec: {shared: two}`)), "spec", `{shared: two}`)
	refused("a version that is not served", metav1.StatusReasonNotFound, errorOf(p.collection("suite.example.com/v1alpha1", "Gadget").Get(p.ctx, "a", get)))
}

func definitionIsReadable(p *probe) {
	kind := schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
	definitions := collection{must(dynamic.NewForConfig(p.config)).Resource(kind.GroupVersion().WithResource("customresourcedefinitions")), p, kind}
	definitions.awaitCondition("widgets.suite.example.com", "Established", "True InitialNamesAccepted")
	has("a CRD", definitions.read("widgets.suite.example.com"), "status.acceptedNames", `{kind: Widget, listKind: WidgetList, plural: widgets, singular: widget}`)
	want(len(must(definitions.List(p.ctx, metav1.ListOptions{})).Items) == 2, "the list of CRDs does not have the suite's two")
}

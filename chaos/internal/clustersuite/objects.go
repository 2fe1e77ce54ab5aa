package clustersuite

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/restmapper"
)

func identity(p *probe) {
	first := p.add(named("a"))
	want(first.UID != "" && first.ResourceVersion != "" && !first.CreationTimestamp.IsZero(), "a new object has the metadata %v", first.ObjectMeta)
	refused("a name in use", metav1.StatusReasonAlreadyExists, errorOf(p.configMaps.Create(p.ctx, &corev1.ConfigMap{ObjectMeta: named("a")}, create)))
	refused("a bad name", metav1.StatusReasonInvalid, errorOf(p.configMaps.Create(p.ctx, &corev1.ConfigMap{ObjectMeta: named("A b")}, create)))
	ok(p.configMaps.Delete(p.ctx, "a", remove))
	want(p.add(named("a")).UID != first.UID, "a recreated object has its old UID")
	refused("a delete of the old UID", metav1.StatusReasonConflict, p.configMaps.Delete(p.ctx, "a", *metav1.NewPreconditionDeleteOptions(string(first.UID))))

	x, y := p.add(metav1.ObjectMeta{GenerateName: "g-"}).Name, p.add(metav1.ObjectMeta{GenerateName: "g-"}).Name
	want(x != y && strings.HasPrefix(x, "g-") && len(x) == 7, "the generated names are %q and %q", x, y)
}

func conflicts(p *probe) {
	stale := p.add(named("a"))
	same := must(p.configMaps.Update(p.ctx, stale, update))
	want(same.ResourceVersion == stale.ResourceVersion, "an update that changed nothing made a new version")
	same.Data = map[string]string{"k": "v"}
	want(must(p.configMaps.Update(p.ctx, same, update)).ResourceVersion != stale.ResourceVersion, "a change kept the version")
	refused("a stale update", metav1.StatusReasonConflict, errorOf(p.configMaps.Update(p.ctx, stale, update)))
	refused("a stale delete", metav1.StatusReasonConflict, p.configMaps.Delete(p.ctx, "a", *metav1.NewRVDeletionPrecondition(stale.ResourceVersion)))
	stale.ResourceVersion = ""
	want(len(must(p.configMaps.Update(p.ctx, stale, update)).Data) == 0, "an update with no version did not overwrite")
}

func (p *probe) patch(name string, kind types.PatchType, body string) (*corev1.ConfigMap, error) {
	return p.configMaps.Patch(p.ctx, name, kind, []byte(body), metav1.PatchOptions{})
}

func patches(p *probe) {
	stale := p.add(named("a"))
	must(p.patch("a", types.MergePatchType, `{"data":{"x":"1","y":"2"}}`))
	must(p.patch("a", types.MergePatchType, `{"data":{"x":null}}`))
	data := must(p.patch("a", types.JSONPatchType, `[{"op":"add","path":"/data/z","value":"3"}]`)).Data
	want(len(data) == 2 && data["y"] == "2" && data["z"] == "3", "the patches left %v", data)
	refused("a failed test", metav1.StatusReasonInvalid, errorOf(p.patch("a", types.JSONPatchType, `[{"op":"test","path":"/data/z","value":"4"}]`)))
	refused("a stale patch", metav1.StatusReasonConflict, errorOf(p.patch("a", types.MergePatchType, `{"metadata":{"resourceVersion":"`+stale.ResourceVersion+`"}}`)))
	refused("a patch of nothing", metav1.StatusReasonNotFound, errorOf(p.patch("b", types.MergePatchType, `{}`)))

	must(p.patch("a", types.StrategicMergePatchType, `{"metadata":{"finalizers":["example.com/a"]}}`))
	merged := must(p.patch("a", types.StrategicMergePatchType, `{"metadata":{"finalizers":["example.com/b"]}}`)).Finalizers
	p.unhold("a")
	want(len(merged) == 2, "two strategic patches left the list %v", merged)
}

func lists(p *probe) {
	for _, name := range []string{"c", "a", "b"} {
		p.add(named(name))
	}
	p.add(metav1.ObjectMeta{Name: "other"})
	expect := func(opts metav1.ListOptions, names string) *corev1.ConfigMapList {
		list, got := must(p.configMaps.List(p.ctx, opts)), ""
		for _, item := range list.Items {
			got += item.Name
		}
		want(got == names, "the list %v has %q, want %q", &opts, got, names)
		return list
	}
	expect(ours, "abc")
	expect(metav1.ListOptions{FieldSelector: "metadata.name=b"}, "b")
	refused("an unknown field", metav1.StatusReasonBadRequest, errorOf(p.configMaps.List(p.ctx, metav1.ListOptions{FieldSelector: "data.k=v"})))

	paged := ours
	paged.Limit = 2
	paged.Continue = expect(paged, "ab").Continue
	ok(p.configMaps.DeleteCollection(p.ctx, remove, ours))
	expect(paged, "c") // as it was when the list began
	expect(ours, "")
	want(!p.gone("other"), "deleting a collection took what it did not select")
}

func metadataOnly(p *probe) {
	full := p.add(named("a"))
	client := must(metadata.NewForConfig(p.config)).Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(p.namespace)
	want(must(client.Get(p.ctx, "a", get)).UID == full.UID, "the metadata is another object's")
	items := must(client.List(p.ctx, ours)).Items
	want(len(items) == 1 && items[0].UID == full.UID, "the list of metadata is %v", items)
	w := must(client.Watch(p.ctx, ours))
	defer w.Stop()
	p.expect(w, "ADDED a")
}

func discovery(p *probe) {
	mapper := restmapper.NewDiscoveryRESTMapper(must(restmapper.GetAPIGroupResources(p.Discovery())))
	for kind, expected := range map[string]string{
		"Namespace": "namespaces root", "Endpoints": "endpoints namespace",
		"Deployment.apps": "deployments namespace", "Ingress.networking.k8s.io": "ingresses namespace",
	} {
		m := must(mapper.RESTMapping(schema.ParseGroupKind(kind)))
		got := m.Resource.Resource + " " + string(m.Scope.Name())
		want(got == expected, "%s maps to %q, want %q", kind, got, expected)
	}
}

package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
)

// This file has the steps in which someone else changes an object.

// request sends a request to the API server. A body with a PATCH is a merge patch.
func request(ctx context.Context, via http.RoundTripper, method, path string, body []byte) error {
	req, err := http.NewRequestWithContext(ctx, method, "http://"+apiHost+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		req.Header.Set("Content-Type", "application/merge-patch+json")
	}
	resp, err := via.RoundTrip(req)
	if err != nil {
		return err
	}
	defer discard(resp.Body)
	if resp.StatusCode < http.StatusBadRequest {
		return nil
	}
	var refusal apierrors.StatusError
	if err := json.NewDecoder(resp.Body).Decode(&refusal.ErrStatus); err != nil {
		return err
	}
	return &refusal
}

func pathOf(r schema.GroupVersionResource, namespace, name string) string {
	root := path.Join("/apis", r.Group, r.Version)
	if r.Group == "" {
		root = path.Join("/api", r.Version)
	}
	if namespace != "" {
		root = path.Join(root, "namespaces", namespace)
	}
	return path.Join(root, r.Resource, name)
}

func pathTo(o kube.Object) string { return pathOf(o.Resource, o.GetNamespace(), o.GetName()) }

func (w *world) deleteVia(via http.RoundTripper, o kube.Object) {
	_ = request(w.ctx, via, http.MethodDelete, pathTo(o), []byte(`{"propagationPolicy":"Background"}`)) // it may be gone
}

// pick returns the object that a step is aimed at. It chooses among the live objects of the
// step's resource that these authors have made, counting from the newest.
func (w *world) pick(s *contract.Step, authors ...author) (o kube.Object, from origin, ok bool) {
	objects := w.cluster.Objects()
	w.mu.Lock()
	defer w.mu.Unlock()
	objects = slices.DeleteFunc(objects, func(o kube.Object) bool {
		from, at := w.origins[o.GetUID()], site.In(s.Args)
		return from == nil || !slices.Contains(authors, from.author) || !disposable(o, from.author) || at != "" && at != o.Resource.Resource
	})
	if len(objects) == 0 {
		return o, from, false
	}
	o = objects[len(objects)-1-which.In(s.Args)%len(objects)]
	return o, *w.origins[o.GetUID()], true
}

// disposable reports whether a fault may delete an object. Of the cluster's own objects only pods
// are made again, and the service need not repeat a Job or a pod that runs once.
func disposable(o kube.Object, from author) bool {
	switch {
	case o.GetDeletionTimestamp() != nil || o.Kind == "Namespace":
		return false
	case from == byCluster:
		return o.Kind == "Pod" && !o.Requested
	case from == byService && o.Kind == "Pod":
		return !bytes.Contains(o.JSON, []byte(`"restartPolicy":"Never"`))
	}
	return from == byWorkload || o.Kind != "Job"
}

// deleteObject is part of the workload: a run with no faults has it too.
func (w *world) deleteObject(s *contract.Step) {
	o, from, ok := w.pick(s, byWorkload)
	if !ok {
		return
	}
	w.run.Fired(opDeleteObject, "the workload is done with %v", nameOf(o))
	w.allowForChange(o, !from.inWork)
	w.deleteVia(apiLink{link{world: w}}, o)
}

// allowForChange gives the service time to respond to a change to an object. If the change has
// removed something that work needs, work in that namespace is no longer judged.
func (w *world) allowForChange(o kube.Object, lost bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	own := w.namespace(o.GetNamespace())
	for _, ns := range w.namespaces {
		if own == nil || ns == own {
			ns.changed, ns.ready = w.run.Now(), ns.ready && !lost
		}
	}
	w.busyUntil = max(w.busyUntil, w.run.Now()+startupTime)
}

// recreate deletes an object, and creates it again as soon as it has gone. The cluster
// should end as if neither had happened.
func (w *world) recreate(s *contract.Step) {
	o, from, ok := w.pick(s, byWorkload)
	if !ok {
		return
	}
	w.fire(opRecreate, startupTime, "%v is deleted, and created again", nameOf(o))
	w.excuseAll()
	w.deleteVia(w.cluster, o)
	again := unstructured.Unstructured{}
	_ = again.UnmarshalJSON(from.first.JSON) // the cluster wrote it
	again.SetResourceVersion("")
	again.SetManagedFields(nil)
	body, _ := again.MarshalJSON()
	create := func() error {
		return request(w.ctx, w.cluster, http.MethodPost, pathOf(o.Resource, o.GetNamespace(), ""), body)
	}
	err := create()
	for nap, until := 100*time.Millisecond, w.run.Now()+w.Recovery; apierrors.IsAlreadyExists(err) && nap < w.Recovery && w.run.Now() < until; nap *= 2 {
		w.run.Sleep(nap)
		err = create()
	}
	objects := w.cluster.Objects()
	i := slices.IndexFunc(objects, func(other kube.Object) bool { return nameOf(other) == nameOf(o) })
	changed := err != nil || from.rewritten || i < 0
	w.allowForChange(o, changed && !from.inWork)
	w.locked(func() {
		w.countFault(startupTime)
		if changed {
			w.incomparable = fmt.Sprint("a ", o.Kind, " could not be created again as it had been")
		}
		if i >= 0 {
			w.origins[objects[i].GetUID()] = &origin{author: byWorkload, at: w.run.Now(), first: from.first, ordinal: from.ordinal, inWork: from.inWork}
		}
	})
}

// A tampering is what someone else has done to a child.
type tampering struct {
	kube.Object
	// mark is the text that an edit has put in it, and nil for a deletion.
	mark []byte
}

func (w *world) deleteChild(s *contract.Step) {
	if o, _, ok := w.pick(s, byService); ok {
		w.fire(opDeleteChild, 0, "someone deletes %v", nameOf(o))
		w.tamper(tampering{Object: o})
		w.deleteVia(w.cluster, o)
	}
}

// editChild changes what people do by hand: the replicas, or a value of the data.
func (w *world) editChild(s *contract.Step) {
	o, _, ok := w.pick(s, byService)
	if !ok {
		return
	}
	var content struct {
		Spec struct{ Replicas *int }
		Data map[string]string
	}
	var field, mark string
	_ = json.Unmarshal(o.JSON, &content) // a part of another shape stays zero
	switch {
	case content.Spec.Replicas != nil:
		field, mark = "spec", fmt.Sprintf(`"replicas":%d`, *content.Spec.Replicas+1)
	case len(content.Data) > 0:
		field, mark = "data", fmt.Sprintf(`%q:"edit"`, slices.Min(slices.Collect(maps.Keys(content.Data)))) // it is base64 too
	default:
		return
	}
	w.excuseAll()
	if request(w.ctx, w.cluster, http.MethodPatch, pathTo(o), fmt.Appendf(nil, `{%q:{%s}}`, field, mark)) == nil {
		w.fire(opEditChild, 0, "someone sets %s in %v", mark, nameOf(o))
		w.tamper(tampering{o, []byte(mark)})
	}
}

func (w *world) tamper(t tampering) {
	w.excuseAll()
	w.locked(func() { w.tampered, w.meddled = append(w.tampered, t), true })
}

// missDeletion has the service's watch of a resource expire, and an object go meanwhile.
func (w *world) missDeletion(s *contract.Step) {
	o, from, ok := w.pick(s, byWorkload, byService, byCluster)
	plural := o.Resource.Resource
	if !ok || w.is(func() bool { return from.author == byService && !w.declarative() }) || w.cluster.LagWatchesOf(plural, time.Minute) == 0 {
		w.cluster.LagWatchesOf(plural, time.Nanosecond)
		return
	}
	w.fire(opMissDeletion, startupTime, "the watch of %s misses that %v is deleted, and expires", plural, nameOf(o))
	switch from.author {
	case byWorkload:
		same := w.stepFor(o)
		w.record(same)
		w.deleteObject(&same)
	case byService:
		w.tamper(tampering{Object: o})
		w.deleteVia(w.cluster, o)
	case byCluster:
		w.excuseAll()
		w.cluster.KillPod(kube.Pod{UID: o.GetUID()})
	}
	w.cluster.DropWatches(true)
	w.cluster.LagWatchesOf(plural, 0)
}

// stepFor returns the step that deletes this object of the workload's.
func (w *world) stepFor(o kube.Object) contract.Step {
	for n := 0; ; n++ {
		s := opDeleteObject.With(site.Is(o.Resource.Resource))
		if n > 0 {
			s.Args = append(s.Args, which.Is(n))
		}
		if picked, _, ok := w.pick(&s, byWorkload); !ok || picked.GetUID() == o.GetUID() {
			return s
		}
	}
}

// relabel takes a namespace's labels away, or gives them back. A namespace that never had a label gains one.
func (w *world) relabel(ns *namespace) {
	if ns == nil || !ns.live {
		return
	}
	current, err := w.owner.Kube.CoreV1().Namespaces().Get(w.ctx, ns.name, metav1.GetOptions{})
	if err != nil {
		return
	}
	delete(current.Labels, corev1.LabelMetadataName)
	labels, verb := map[string]*string{}, "loses"
	if len(current.Labels) == 0 {
		verb, ns.ready = "gets", ns.ready || ns.unlabelled
		if ns.labels == nil {
			ns.labels = map[string]string{"shakedown.test/relabelled": "true"}
		}
		for key, value := range ns.labels {
			labels[key] = &value
		}
	} else {
		ns.labels, ns.unlabelled, ns.ready = current.Labels, ns.ready, false
		for key := range ns.labels {
			labels[key] = nil
		}
	}
	w.run.Fired(opRelabel, "namespace %s %s the labels %v", ns.name, verb, slices.Sorted(maps.Keys(labels)))
	patch, _ := json.Marshal(map[string]map[string]map[string]*string{"metadata": {"labels": labels}})
	_ = request(w.ctx, apiLink{link{world: w}}, http.MethodPatch, "/api/v1/namespaces/"+ns.name, patch) // it may be going
	w.locked(func() { ns.changed, w.busyUntil = w.run.Now(), max(w.busyUntil, w.run.Now()+startupTime) })
}

// touch has someone else write the object at a path, and leave it as it was.
func (w *world) touch(path string) bool {
	const patch = `{"metadata":{"annotations":{"shakedown.test/touched":%s}}}`
	return request(w.ctx, w.cluster, http.MethodPatch, path, fmt.Appendf(nil, patch, `"true"`)) == nil &&
		request(w.ctx, w.cluster, http.MethodPatch, path, fmt.Appendf(nil, patch, "null")) == nil
}

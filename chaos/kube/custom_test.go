package kube_test

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/kube"
)

func TestCustomResourceKeepsSpecAndStatusApart(t *testing.T) {
	crds := []kube.CRD{{Group: "example.com", Version: "v1", Kind: "Widget", ClusterScoped: true}}
	inCluster(t, kube.Options{CRDs: crds}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		config, _, err := kube.Connect(c)
		check(t, err)
		widgets := dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"})
		w, err := widgets.Create(t.Context(), &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "a"}, "spec": "a",
		}}, metav1.CreateOptions{})
		check(t, err)

		w.Object["spec"], w.Object["status"] = "b", "b"
		w, err = widgets.UpdateStatus(t.Context(), w, metav1.UpdateOptions{})
		check(t, err)
		if w.Object["spec"] != "a" || w.Object["status"] != "b" || w.GetGeneration() != 1 {
			t.Errorf("a status update left %v", w)
		}
		w.Object["spec"], w.Object["status"] = "c", "c"
		w, err = widgets.Update(t.Context(), w, metav1.UpdateOptions{})
		check(t, err)
		if w.Object["spec"] != "c" || w.Object["status"] != "b" || w.GetGeneration() != 2 {
			t.Errorf("a spec update left %v", w)
		}
		w.SetResourceVersion("")
		_, err = widgets.Update(t.Context(), w, metav1.UpdateOptions{})
		if !apierrors.IsInvalid(err) {
			t.Errorf("an update with no version got the error %v, want Invalid", err)
		}
	})
}

func TestApplyToACustomResourceWithNoSchema(t *testing.T) {
	inCluster(t, kube.Options{CRDs: []kube.CRD{{Group: "suite.example.com", Version: "v1", Kind: "Widget"}}}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		const head = `{apiVersion: suite.example.com/v1, kind: Widget, metadata: {name: a}, `
		succeed(t, c, "POST", widgets, head+`spec: {a: 1, list: [1]}}`)
		contains(t, "a new field", succeed(t, c, "APPLY", widgets+"/a", head+`spec: {b: 2}}`), `"spec":{"a":1,"b":2,"list":[1]}`)
		contains(t, "another's list", send(t, c, "APPLY", widgets+"/a", head+`spec: {list: [2]}}`), "409 ", ".spec.list")
		contains(t, "the status", succeed(t, c, "APPLY", widgets+"/a/status", head+`status: {done: true}}`), `"status":{"done":true}`)
	})
}

func TestFirstApplyKnowsTheOwnersAfterManyWrites(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		succeed(t, c, "POST", core+"configmaps?fieldManager=maker", `{metadata: {name: a}, data: {first: a}}`)
		for i := range 150 {
			reply := succeed(t, c, "PATCH", core+"configmaps/a?fieldManager=editor", fmt.Sprintf(`data: {k%d: a}`, i))
			if strings.Contains(reply, "managedFields") {
				t.Fatalf("an object that was never applied to is tracked: %s", reply)
			}
		}
		for key, owner := range map[string]string{"first": "maker", "k120": "editor", "k149": "editor"} {
			body := `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {` + key + `: b}}`
			contains(t, key, send(t, c, "APPLY", core+"configmaps/a", body), "409 ", owner)
		}
	})
}

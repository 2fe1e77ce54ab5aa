package kube_test

import (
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
		if _, err = widgets.Update(t.Context(), w, metav1.UpdateOptions{}); !apierrors.IsInvalid(err) {
			t.Errorf("an update with no version got the error %v, want Invalid", err)
		}
	})
}

package run

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
)

const (
	// The labels of all that a run creates.
	experimentLabel = "shakedown-experiment"
	runLabel        = "shakedown-run"

	requestTimeout = 10 * time.Second
)

// A place is one resource in one namespace, or in none.
type place struct {
	resource  schema.GroupVersionResource
	namespace string
}

var namespaces = place{resource: corev1.SchemeGroupVersion.WithResource("namespaces")}

func (p place) describe(name string) string {
	return p.resource.Resource + "/" + name + in(p.namespace)
}

// A cluster is the API server, as one run of an experiment uses it.
type cluster struct {
	e       *spec.Experiment
	kube    kubernetes.Interface
	dynamic dynamic.Interface
	// run is empty for a clean-up after any run.
	run    string
	serial atomic.Int64
	// lifetime is how long the run may need what it makes.
	lifetime time.Duration
	// ended holds the runs that a clean-up may remove things of.
	ended map[string]bool
	// kinds holds the kinds of the templates' objects, as preflight found them.
	kinds map[schema.GroupVersionKind]schema.GroupVersionResource

	mu sync.Mutex
	// made lets the run name what may be left when the API server cannot.
	made map[place][]string
}

func connect(e *spec.Experiment, config *rest.Config, run string) (*cluster, error) {
	config = rest.CopyConfig(config)
	config.Timeout = cmp.Or(config.Timeout, requestTimeout)
	config.WarningHandler = rest.NoWarnings{}
	if config.QPS == 0 {
		config.QPS, config.Burst = 50, 100
	}
	c := &cluster{e: e, run: run, kinds: map[schema.GroupVersionKind]schema.GroupVersionResource{}, made: map[place][]string{}}
	var err error
	if c.kube, err = kubernetes.NewForConfig(config); err == nil {
		c.dynamic, err = dynamic.NewForConfig(config)
	}
	return c, err
}

func (c *cluster) in(p place) dynamic.ResourceInterface {
	return c.dynamic.Resource(p.resource).Namespace(p.namespace)
}

// pods leaves out those that are terminating or have finished.
func (c *cluster) pods(ctx context.Context, namespace string, selector labels.Selector) ([]corev1.Pod, error) {
	list, err := c.kube.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String()})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(p corev1.Pod) bool {
		return p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodSucceeded || p.Status.Phase == corev1.PodFailed
	}), nil
}

func (c *cluster) label(o *unstructured.Unstructured) *unstructured.Unstructured {
	all := map[string]string{}
	maps.Copy(all, o.GetLabels())
	all[experimentLabel], all[runLabel] = c.e.Name, c.run
	o.SetLabels(all)
	return o
}

func namespacePrefix(run string) string { return "shakedown-" + run + "-" }

func (c *cluster) newNamespace(churn *spec.NamespaceChurn) *unstructured.Unstructured {
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	o.SetName(fmt.Sprint(namespacePrefix(c.run), c.serial.Add(1)))
	o.SetLabels(churn.Labels)
	return c.label(o)
}

// placeOf relies on Chaos Mesh naming each resource after its kind, with no plural.
func placeOf(m *spec.Manifest) place {
	kind := m.Object.GroupVersionKind()
	return place{kind.GroupVersion().WithResource(strings.ToLower(kind.Kind)), m.Object.GetNamespace()}
}

func (c *cluster) manifest(m *spec.Manifest) (place, *unstructured.Unstructured) {
	return placeOf(m), c.label(m.Object.DeepCopy())
}

func (c *cluster) fromTemplate(t *unstructured.Unstructured, namespace string) (place, *unstructured.Unstructured) {
	o := t.DeepCopy()
	fill(o.Object, namespace)
	o.SetNamespace(namespace)
	return place{c.kinds[o.GroupVersionKind()], namespace}, c.label(o)
}

// fill puts the namespace into the strings of a JSON value.
func fill(value any, namespace string) any {
	switch v := value.(type) {
	case string:
		return strings.ReplaceAll(v, spec.Placeholder, namespace)
	case []any:
		for i := range v {
			v[i] = fill(v[i], namespace)
		}
	case map[string]any:
		for key := range v {
			v[key] = fill(v[key], namespace)
		}
	}
	return value
}

// strict has the API server refuse a field that it does not know, and not drop it.
var strict = metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict}

// create outlasts a cancellation, or the object could appear after the clean-up
// had looked for it.
func (c *cluster) create(ctx context.Context, p place, o *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.stamp(o)
	c.mu.Lock()
	c.made[p] = append(c.made[p], o.GetName())
	c.mu.Unlock()
	return c.in(p).Create(context.WithoutCancel(ctx), o, strict)
}

// delete spares any other object that has taken o's name.
func (c *cluster) delete(ctx context.Context, p place, o *unstructured.Unstructured) error {
	return c.in(p).Delete(ctx, o.GetName(), metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(o.GetUID()))})
}

// remove deletes o, and reports whether it is gone.
func (c *cluster) remove(ctx context.Context, p place, o *unstructured.Unstructured) bool {
	_ = c.delete(ctx, p, o) // what counts is whether it is still there
	now, err := c.in(p).Get(ctx, o.GetName(), metav1.GetOptions{})
	return apierrors.IsNotFound(err) || err == nil && now.GetUID() != o.GetUID()
}

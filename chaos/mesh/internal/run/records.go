package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/text/human"
)

// maxRecordsShown bounds the pods whose errors one reason has.
const maxRecordsShown = 3

var errNoSelection = errors.New("it selected nothing")

// injections counts by the records that act, as the conditions AllInjected and
// AllRecovered are also true of no pods at all. Unless each of them has been
// injected, the error says why.
func (c *cluster) injections(ctx context.Context, m *spec.Manifest) (int, error) {
	object, err := c.in(placeOf(m)).Get(ctx, m.Object.GetName(), metav1.GetOptions{})
	if err != nil {
		return 0, fmt.Errorf("its status could not be read: %w", err)
	}
	var chaos struct {
		Status v1alpha1.ChaosStatus `json:"status"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &chaos); err != nil {
		return 0, fmt.Errorf("its status could not be read: %w", err)
	}
	acting := slices.DeleteFunc(chaos.Status.Experiment.Records, func(record *v1alpha1.Record) bool {
		return record == nil || m.Passive != "" && record.SelectorKey == m.Passive
	})
	switch {
	case len(acting) > 0:
		return countInjections(acting)
	case len(chaos.Status.Conditions) > 0:
		return 0, errNoSelection
	}
	return 0, errors.New("it never took hold, and has no status: is the Chaos Mesh controller running?")
}

func countInjections(records []*v1alpha1.Record) (int, error) {
	n := 0
	var missed []string
	for _, record := range records {
		n += record.InjectedCount
		if record.InjectedCount == 0 {
			missed = append(missed, record.Id+": "+whyMissed(record))
		}
	}
	if len(missed) == 0 {
		return n, nil
	}
	return n, fmt.Errorf("it never took hold in %d of the %s that it acts on (%s)", len(missed),
		human.Quantity(int64(len(records)), "target"), strings.Join(missed[:min(len(missed), maxRecordsShown)], "; "))
}

func whyMissed(record *v1alpha1.Record) string {
	for _, event := range slices.Backward(record.Events) {
		if event.Type == v1alpha1.TypeFailed {
			return event.Message
		}
	}
	if record.Phase == v1alpha1.Injected {
		return "its injections are not counted, which needs Chaos Mesh 2.3 or later"
	}
	return "it was still waiting"
}

// injectAnnotation is what Chaos Mesh's namespace filter, if it is on, wants as "enabled".
const injectAnnotation = "chaos-mesh.org/inject"

// whyNoSelection returns the rest of a sentence, or "". The filter is a setting of
// the controller, which leaves no trace in a fault's status.
func (c *cluster) whyNoSelection(ctx context.Context, m *spec.Manifest) string {
	var filtered []string
	for _, selector := range m.Selectors {
		names := selector.Namespaces
		if len(selector.Pods) > 0 {
			names = slices.Sorted(maps.Keys(selector.Pods))
		} else if c.noPodHas(ctx, selector) {
			return fmt.Sprintf(": no pod in %s has the labels of its selector", strings.Join(names, " or "))
		}
		for _, name := range names {
			ns, err := c.kube.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{})
			if err == nil && ns.Annotations[injectAnnotation] != "enabled" && !slices.Contains(filtered, name) {
				filtered = append(filtered, name)
			}
		}
	}
	if len(filtered) == 0 {
		return ""
	}
	return fmt.Sprintf(": if Chaos Mesh's namespace filter (enableFilterNamespace) is on, it skips %s for lack of the annotation %s=enabled",
		strings.Join(filtered, " and "), injectAnnotation)
}

// noPodHas is false if it cannot tell, since a run need not be allowed to list pods.
func (c *cluster) noPodHas(ctx context.Context, s v1alpha1.PodSelectorSpec) bool {
	selector, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchLabels: s.LabelSelectors, MatchExpressions: s.ExpressionSelectors})
	return err == nil && !slices.ContainsFunc(s.Namespaces, func(namespace string) bool {
		pods, err := c.pods(ctx, namespace, selector)
		return err != nil || len(pods) > 0
	})
}

package mesh_test

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const recordsFinalizer = "chaos-mesh/records"

// A standIn writes the status and the finalizer that Chaos Mesh's controller
// would, in one namespace. It injects nothing.
type standIn struct {
	*stage
	kinds []string
	// stuck has it never take its finalizer off.
	stuck bool
	// filter turns the namespace filter on.
	filter bool
	// daemonError fails each record that needs the daemon.
	daemonError string
}

func (c standIn) start() {
	var running sync.WaitGroup
	running.Go(func() { wait.UntilWithContext(c.t.Context(), c.pass, 250*time.Millisecond) })
	c.t.Cleanup(running.Wait)
}

// pass leaves whatever fails to the next pass.
func (c standIn) pass(ctx context.Context) {
	for _, kind := range c.kinds {
		list := v1alpha1.AllKinds()[kind].SpawnList()
		if c.objects.List(ctx, list, client.InNamespace(c.name)) != nil {
			continue
		}
		for _, item := range list.GetItems() {
			object, before := item.(v1alpha1.InnerObjectWithSelector), item.DeepCopyObject()
			if c.reconcile(ctx, object) == nil && !equality.Semantic.DeepEqual(before, object) {
				_ = c.objects.Update(ctx, object)
			}
		}
	}
}

func (c standIn) reconcile(ctx context.Context, object v1alpha1.InnerObjectWithSelector) error {
	expired, _, err := object.DurationExceeded(time.Now())
	if err != nil {
		return err
	}
	status := object.GetStatus()
	experiment := &status.Experiment
	switch {
	case !object.IsDeleted() && controllerutil.AddFinalizer(object, recordsFinalizer):
		// For one pass nothing is injected, and so AllRecovered is true.
		experiment.DesiredPhase = v1alpha1.RunningPhase
	case object.IsDeleted() || !object.IsOneShot() && (expired || object.IsPaused()):
		experiment.DesiredPhase = v1alpha1.StoppedPhase
		for _, record := range experiment.Records {
			record.Phase, record.RecoveredCount = v1alpha1.NotInjected, record.InjectedCount
		}
		if object.IsDeleted() && !c.stuck {
			controllerutil.RemoveFinalizer(object, recordsFinalizer)
		}
	case len(experiment.Records) == 0:
		if experiment.Records, err = c.inject(ctx, object); err != nil {
			return err
		}
	}
	selected := len(experiment.Records) > 0
	injected := slices.ContainsFunc(experiment.Records, func(r *v1alpha1.Record) bool { return r.Phase == v1alpha1.Injected })
	status.Conditions = []v1alpha1.ChaosCondition{
		condition(v1alpha1.ConditionAllRecovered, !injected), condition(v1alpha1.ConditionPaused, object.IsPaused()),
		condition(v1alpha1.ConditionSelected, selected), condition(v1alpha1.ConditionAllInjected, injected),
	}
	return nil
}

// inject makes no records unless every selector finds a pod.
func (c standIn) inject(ctx context.Context, object v1alpha1.InnerObjectWithSelector) (records []*v1alpha1.Record, err error) {
	for key, given := range object.GetSelectorSpecs() {
		var selector v1alpha1.PodSelectorSpec
		switch given := given.(type) {
		case *v1alpha1.PodSelector:
			selector = given.Selector
		case *v1alpha1.ContainerSelector:
			selector = given.Selector
		case *v1alpha1.ContainerNodeVolumePathSelector:
			selector = given.Selector
		}
		pods, err := c.selectPods(ctx, selector)
		if err != nil || len(pods) == 0 {
			return nil, err
		}
		for _, pod := range pods {
			record := &v1alpha1.Record{Id: pod.Namespace + "/" + pod.Name, SelectorKey: key, Phase: v1alpha1.Injected, InjectedCount: 1}
			if c.daemonError != "" && needsDaemon(object, key) {
				record.Phase, record.InjectedCount = "Not Injected/Wait", 0
				record.Events = []v1alpha1.RecordEvent{*v1alpha1.NewRecordEvent(v1alpha1.TypeFailed, v1alpha1.Apply, c.daemonError, metav1.Now())}
			}
			records = append(records, record)
		}
	}
	return records, nil
}

// selectPods takes a selector with no namespaces to mean all of them.
func (c standIn) selectPods(ctx context.Context, selector v1alpha1.PodSelectorSpec) (selected []corev1.Pod, err error) {
	var pods corev1.PodList
	if err := c.objects.List(ctx, &pods, client.MatchingLabels(selector.LabelSelectors)); err != nil {
		return nil, err
	}
	for _, pod := range pods.Items {
		if len(selector.Namespaces) > 0 && !slices.Contains(selector.Namespaces, pod.Namespace) {
			continue
		}
		var namespace corev1.Namespace
		if err := c.objects.Get(ctx, client.ObjectKey{Name: pod.Namespace}, &namespace); err != nil {
			return nil, err
		}
		if !c.filter || namespace.Annotations["chaos-mesh.org/inject"] == "enabled" {
			selected = append(selected, pod)
		}
	}
	return selected, nil
}

// needsDaemon is false for the end of shaped traffic that only receives it.
func needsDaemon(object v1alpha1.InnerObjectWithSelector, key string) bool {
	network, ok := object.(*v1alpha1.NetworkChaos)
	if !ok || network.Spec.Action == v1alpha1.PartitionAction {
		return true
	}
	return network.Spec.Direction == v1alpha1.Both || (key == ".") == (network.Spec.Direction == v1alpha1.To)
}

func condition(name v1alpha1.ChaosConditionType, holds bool) v1alpha1.ChaosCondition {
	if holds {
		return v1alpha1.ChaosCondition{Type: name, Status: corev1.ConditionTrue}
	}
	return v1alpha1.ChaosCondition{Type: name, Status: corev1.ConditionFalse}
}

package chaos

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/shakedown/shakedown/chaos/internal/endstate"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
)

// probeInert finds out whether the service responds to CronJobs and autoscalers. Its reads of a
// field cannot be seen, so a world of its own has each act once, and watches what it writes.
func (p *plan) probeInert(run contract.Run, workload []contract.Step) {
	p.inWorld(&worldRun{Run: run, hidden: true}, 0, func(w *world) {
		if !w.begin() {
			return
		}
		for _, s := range append(slices.Clip(workload), opWork.With()) {
			w.do(&s)
			run.Sleep(startupTime)
		}
		run.Sleep(p.Recovery)
		usual := w.responseTo(func() {})
		for _, o := range w.cluster.Objects() {
			if feature, ok := w.inertFeature(o); ok && !w.run.stopped.Load() {
				w.probe(o, feature, usual)
				p.probed.Store(hasWorkLeft(run))
			}
		}
	})
}

// An edit is a write of the service's, less the names and values that may vary.
type edit struct{ kind, path string }

// responseTo calls act, and returns an object that the service then writes for each edit that it
// makes. It is started again halfway, as it may read what it does not watch.
func (w *world) responseTo(act func()) map[edit]endstate.Name {
	written := w.serviceWrites(func() {
		act()
		w.run.Sleep(w.Recovery)
		w.reboot()
		w.run.Sleep(w.Recovery)
	})
	edits := map[edit]endstate.Name{}
	for _, name := range sortedNames(written) {
		for _, c := range written[name] {
			paths := []string{string(c.Type)}
			if c.Type == watch.Modified {
				paths = w.changedBy(c)
			}
			for _, path := range paths {
				edits[edit{name.Kind, path}] = name
			}
		}
	}
	return edits
}

func (w *world) probe(o kube.Object, feature kube.Feature, usual map[edit]endstate.Name) {
	var unusual []string
	for e, name := range w.responseTo(func() { w.actOn(o) }) {
		if _, ok := usual[e]; !ok {
			unusual = append(unusual, name.String())
		}
	}
	if len(unusual) > 0 {
		w.lacks(feature, "nothing acts on %v, and the service would respond if something did, by writing %s", nameOf(o), slices.Min(unusual))
	} else if scaler, ok := o.Object.(*autoscalingv2.HorizontalPodAutoscaler); ok {
		w.probeScaling(scaler)
	}
}

// actOn does once what the controller of a CronJob or an autoscaler would, short of scaling.
func (w *world) actOn(o kube.Object) {
	now := metav1.Now()
	switch typed := o.Object.(type) {
	case *batchv1.CronJob:
		job := batchv1.Job{ObjectMeta: *typed.Spec.JobTemplate.ObjectMeta.DeepCopy(), Spec: typed.Spec.JobTemplate.Spec}
		job.Name = fmt.Sprint(typed.Name, "-", now.Unix()/60)
		job.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(typed, batchv1.SchemeGroupVersion.WithKind(o.Kind))}
		sendAsCluster(w, http.MethodPost, pathOf(batchv1.SchemeGroupVersion.WithResource("jobs"), typed.Namespace, ""), job)
		setStatus(w, o, batchv1.CronJobStatus{LastScheduleTime: &now, LastSuccessfulTime: &now})
	case *autoscalingv2.HorizontalPodAutoscaler:
		status := autoscalingv2.HorizontalPodAutoscalerStatus{
			ObservedGeneration: &typed.Generation, LastScaleTime: &now, CurrentReplicas: typed.Spec.MaxReplicas, DesiredReplicas: typed.Spec.MaxReplicas,
		}
		for _, condition := range []autoscalingv2.HorizontalPodAutoscalerConditionType{autoscalingv2.AbleToScale, autoscalingv2.ScalingActive, autoscalingv2.ScalingLimited} {
			status.Conditions = append(status.Conditions, autoscalingv2.HorizontalPodAutoscalerCondition{Type: condition, Status: corev1.ConditionTrue, LastTransitionTime: now})
		}
		setStatus(w, o, status)
	}
}

// probeScaling scales an autoscaler's target. A service that scales it back would fight the autoscaler.
func (w *world) probeScaling(scaler *autoscalingv2.HorizontalPodAutoscaler) {
	name := endstate.Name{Kind: scaler.Spec.ScaleTargetRef.Kind, Namespace: scaler.Namespace, Name: scaler.Spec.ScaleTargetRef.Name}
	objects := w.cluster.Objects()
	i := slices.IndexFunc(objects, func(o kube.Object) bool { return nameOf(o) == name })
	if i < 0 {
		return
	}
	var target struct{ Spec struct{ Replicas int32 } }
	_ = json.Unmarshal(objects[i].JSON, &target) // a spec of another shape has no replicas
	replicas := max(target.Spec.Replicas+1, ptr.Deref(scaler.Spec.MinReplicas, 1))
	if replicas > scaler.Spec.MaxReplicas {
		replicas = ptr.Deref(scaler.Spec.MinReplicas, 1)
	}
	edits := w.responseTo(func() {
		sendAsCluster(w, http.MethodPatch, pathTo(objects[i])+"/scale", map[string]map[string]int32{"spec": {"replicas": replicas}})
	})
	if edits[edit{name.Kind, "spec.replicas"}] == name {
		w.lacks(kube.Autoscalers, "nothing acts on HorizontalPodAutoscaler %s/%s, and the service would undo its scaling of %v", scaler.Namespace, scaler.Name, name)
	}
}

func setStatus[T any](w *world, o kube.Object, status T) {
	sendAsCluster(w, http.MethodPatch, pathTo(o)+"/status", map[string]T{"status": status})
}

// sendAsCluster drops a refusal, which the real controller would have met too.
func sendAsCluster[T any](w *world, method, path string, content T) {
	body, _ := json.Marshal(content) // it holds only API types
	_ = request(w.ctx, w.cluster, method, path, body)
}

package chaos

import (
	"errors"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/utils/ptr"

	"github.com/shakedown/shakedown/chaos/kube"
)

// This file makes the verdict inconclusive if the service relies on what the cluster lacks.

var features = []kube.Feature{kube.CELRules, kube.AdmissionWebhooks, kube.AdmissionPolicies, kube.CronJobs, kube.Autoscalers}

func (w *world) unsupported(what string) {
	w.run.Doubt("it needs more than the simulated cluster has: %s", what)
	w.halt()
}

func (w *world) lacks(feature kube.Feature, format string, args ...any) {
	w.unsupported(fmt.Sprintf(format, args...) + fmt.Sprintf("\n(to judge it without, add kube.%s to the experiment's Without)", feature))
}

// checkSkipped is told of each write. Rules and policies can only refuse, so they matter for the
// service's writes and the workload's changes. What the experiment itself creates is taken as valid.
func (w *world) checkSkipped(c kube.Change, who author) {
	mayBeInvalid := who == byService || who == byWorkload && c.Type != watch.Added
	for _, check := range c.Skipped {
		if !slices.Contains(w.Without, check.Feature) && (mayBeInvalid || check.Feature == kube.AdmissionWebhooks) {
			w.lacks(check.Feature, "a write to %v is subject to %s", nameOf(c.After), check.What)
			return
		}
	}
}

// inertFeature returns the feature that would act on an object, unless there is none or the
// experiment does without it.
func (p *plan) inertFeature(o kube.Object) (feature kube.Feature, ok bool) {
	switch typed := o.Object.(type) {
	case *batchv1.CronJob:
		feature, ok = kube.CronJobs, !ptr.Deref(typed.Spec.Suspend, false)
	case *autoscalingv2.HorizontalPodAutoscaler:
		feature, ok = kube.Autoscalers, true
	}
	return feature, ok && !slices.Contains(p.Without, feature)
}

// excuseByInert is for work that has failed with no fault. It may have waited for a CronJob or an
// autoscaler, and then the failure is not the service's.
func (w *world) excuseByInert(u *unit) {
	var err error
	w.locked(func() { err = u.failure() })
	if errors.Is(err, errNothingToDo) {
		return
	}
	for _, o := range w.cluster.Objects() {
		if feature, ok := w.inertFeature(o); ok {
			w.lacks(feature, "nothing acts on %v, and work failed with no fault injected: %v", nameOf(o), err)
			return
		}
	}
}

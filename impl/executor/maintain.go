package executor

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/impl/internal/watch"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

const (
	// apiTimeout bounds one call of the API server.
	apiTimeout = 15 * time.Second
	// maintenancePause is the least time between two rounds that call the API server. It
	// keeps pods that fail at once from being replaced in a tight loop.
	maintenancePause = 100 * time.Millisecond
)

// maintainPods keeps each environment's warm pods at their number, and deletes every
// other pod that no function owns.
func (t *tenant) maintainPods() {
	sweep := time.NewTicker(sweepInterval)
	defer sweep.Stop()
	pause := maintenancePause
	for {
		select {
		case <-t.wake:
		case <-sweep.C:
		case <-t.ctx.Done():
			return
		}
		if missing, unwanted := t.diffPods(t.namespace.Pods()); len(missing)+len(unwanted) == 0 {
			continue
		}
		if err := t.reconcilePods(); err != nil {
			t.warn("tending the warm pods", err)
			pause = min(2*pause, sweepInterval)
			t.nudge()
		} else {
			pause = maintenancePause
		}
		t.sleep(pause)
	}
}

// reconcilePods acts on a fresh list. The cache may lack the pods of the last round, or
// one whose creation seemed to fail, and they would be made a second time.
func (t *tenant) reconcilePods() error {
	ctx, cancel := context.WithTimeout(t.ctx, apiTimeout)
	defer cancel()
	list, err := t.pods.List(ctx, metav1.ListOptions{LabelSelector: watch.PodSelector})
	if err != nil {
		return err
	}
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	missing, unwanted := t.diffPods(pods)
	var errs []error
	for _, pod := range unwanted {
		// The version spares a warm pod that a cold start has taken since.
		errs = append(errs, t.deletePod(pod.Name, metav1.Preconditions{UID: &pod.UID, ResourceVersion: &pod.ResourceVersion}))
	}
	refused := map[string]bool{}
	for _, env := range missing {
		if refused[env.Name] {
			continue
		}
		if _, err := t.pods.Create(ctx, warmPod(env, t.config.PodPort), metav1.CreateOptions{}); err != nil {
			refused[env.Name] = true
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// diffPods returns an environment for each warm pod that is missing, and the pods to delete.
func (t *tenant) diffPods(pods []*corev1.Pod) (missing []fission.Environment, unwanted []*corev1.Pod) {
	envs := t.namespace.Environments()
	slices.SortFunc(pods, byKeepOrder)
	t.mu.Lock()
	defer t.mu.Unlock()
	kept := map[string]int{}
	for _, pod := range pods {
		env, known := envs[pod.Labels[labelEnvironment]]
		switch {
		case t.owned[pod.UID] || pod.DeletionTimestamp != nil:
		case known && isWarm(pod) && runs(pod, env.Name, env.Image) && !hasFailed(pod, t.config.StartTimeout) &&
			kept[env.Name] < env.PoolSize+t.wanted[env.Name]:
			kept[env.Name]++
		default:
			unwanted = append(unwanted, pod)
		}
	}
	for name, env := range envs {
		for range env.PoolSize + t.wanted[name] - kept[name] {
			missing = append(missing, env)
		}
	}
	return missing, unwanted
}

// deletePod succeeds if no pod that meets the preconditions is left.
func (t *tenant) deletePod(name string, only metav1.Preconditions) error {
	ctx, cancel := context.WithTimeout(t.ctx, apiTimeout)
	defer cancel()
	err := t.pods.Delete(ctx, name, metav1.DeleteOptions{Preconditions: &only})
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

func (t *tenant) warn(doing string, err error) {
	if t.ctx.Err() == nil {
		t.log.Warn(doing+" failed, and will be retried", "error", err)
	}
}

func (t *tenant) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-t.ctx.Done():
	}
}

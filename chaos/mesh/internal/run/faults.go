package run

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/text/human"
)

// inject plays the faults on their timeline, and reports whether all were healed.
func (r *runner) inject(ctx context.Context) bool {
	var wg sync.WaitGroup
	for _, f := range r.Faults {
		wg.Go(func() {
			if !sleep(ctx, f.At) {
				return
			}
			r.log.note(f.Name, "begins, for %s", human.Duration(f.Duration))
			switch err := r.apply(ctx, f); {
			case ctx.Err() != nil:
			case err != nil:
				r.log.doubt(steady.TookHold, "%s: %v", f.Name, err)
			default:
				r.log.pass(steady.TookHold, 1)
				r.log.note(f.Name, "ends")
			}
			r.log.save()
		})
	}
	wg.Wait()
	return ctx.Err() == nil
}

// apply returns when f is over. An error says why it did not take hold.
func (r *runner) apply(ctx context.Context, f spec.Fault) error {
	r.work.openWindow(f, time.Now().Add(f.Duration))
	if f.NamespaceChurn != nil {
		return r.churn(ctx, f)
	}
	r.work.setCapOnly()
	defer r.late.disturb(r.Recovery)()
	switch {
	case f.PodKill != nil:
		return r.killPods(ctx, f)
	case f.HandlerPanic != nil:
		return r.orderPanics(ctx, f)
	}
	return r.submit(ctx, f)
}

func (r *runner) killPods(ctx context.Context, f spec.Fault) error {
	kill, killed, began := f.PodKill, 0, time.Now()
	var trouble error
	for i := range kill.Count {
		// A kill that finds no pod tries again until the next is due.
		next := began.Add(f.Duration / time.Duration(kill.Count) * time.Duration(i+1))
		name, err := r.killOne(ctx, kill)
		for err != nil && time.Until(next) > poll && sleep(ctx, poll) {
			name, err = r.killOne(ctx, kill)
		}
		trouble = err
		if err == nil {
			killed++
			r.log.fired(f, 1, "kills pod %s/%s", kill.Namespace, name)
		}
		if !sleep(ctx, time.Until(next)) {
			break
		}
	}
	if killed == 0 {
		return trouble
	}
	return nil
}

func (r *runner) killOne(ctx context.Context, kill *spec.PodKill) (string, error) {
	pods, err := r.cluster.pods(ctx, kill.Namespace, kill.Selector)
	if err != nil {
		return "", err
	}
	if len(pods) == 0 {
		return "", fmt.Errorf("it selected nothing: no pod in %s matches %s", kill.Namespace, kill.Selector)
	}
	pod := pods[rand.IntN(len(pods))] //nolint:gosec // any pod will do
	return pod.Name, r.cluster.kube.CoreV1().Pods(kill.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
	})
}

// submit hands a manifest to Chaos Mesh, follows its status, and takes it back.
func (r *runner) submit(ctx context.Context, f spec.Fault) error {
	at, object := r.cluster.manifest(f.ChaosMesh)
	object, err := r.cluster.create(ctx, at, object)
	if err != nil {
		// It may have been created all the same, and then only the clean-up heals it.
		if !apierrors.IsInvalid(err) && !apierrors.IsForbidden(err) && !apierrors.IsAlreadyExists(err) {
			r.stop(fmt.Errorf("%s could not be submitted: %w", f.Name, err))
		}
		return err
	}
	injected, trouble := 0, errors.New("it never took hold")
	for end := time.Now().Add(f.Duration); time.Now().Before(end) && sleep(ctx, min(poll, time.Until(end))); {
		n, err := r.cluster.injections(ctx, f.ChaosMesh)
		if n > injected {
			r.log.fired(f, n-injected, "%s has made %s", at.describe(object.GetName()), human.Quantity(int64(n), "injection"))
			injected = n
		} else if injected == 0 {
			r.work.openWindow(f, end) // its time has not begun
		}
		// Once it has taken hold everywhere, a status that cannot be read changes nothing.
		if trouble != nil {
			trouble = err
		}
	}
	if errors.Is(trouble, errNoSelection) {
		trouble = fmt.Errorf("%w%s", trouble, r.cluster.whyNoSelection(ctx, f.ChaosMesh))
	}
	if ctx.Err() == nil {
		r.heal(ctx, f, at, object)
	}
	return trouble
}

// heal deletes a Chaos Mesh object, whose finalizer holds it until the fault is
// undone. If it stays, the service cannot be blamed for not recovering.
func (r *runner) heal(ctx context.Context, f spec.Fault, at place, object *unstructured.Unstructured) {
	wait, cancel := context.WithTimeout(ctx, r.opts.CleanupTimeout)
	defer cancel()
	for !r.cluster.remove(wait, at, object) {
		if !sleep(wait, poll) {
			r.stop(fmt.Errorf("%s could not be healed within %s", f.Name, human.Duration(r.opts.CleanupTimeout)))
			return
		}
	}
}

package executor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

// coldStart turns a warm pod into a worker for the named function.
func (t *tenant) coldStart(ctx context.Context, name string) (worker, error) {
	p, ok := t.plan(name)
	if !ok {
		return worker{}, fmt.Errorf("function %q has been deleted", name)
	}
	ctx, cancel := context.WithTimeout(ctx, t.config.StartTimeout)
	defer cancel()
	stale := map[types.UID]string{} // the resource versions that the API server has refused
	for {
		pod, err := t.awaitWarm(ctx, p, stale)
		if err != nil {
			return worker{}, err
		}
		w, err := t.convert(ctx, pod, p.fn)
		if !errors.Is(err, errStale) {
			return w, err
		}
		stale[pod.UID] = pod.ResourceVersion
	}
}

// awaitWarm returns a warm pod, which the tenant then owns. While it waits, one
// more is started, so that the cold starts of a burst do not take turns.
func (t *tenant) awaitWarm(ctx context.Context, p plan, stale map[types.UID]string) (*corev1.Pod, error) {
	env := p.fn.Spec.Environment.Name
	t.mu.Lock()
	defer t.mu.Unlock()
	t.wanted[env]++
	defer func() {
		t.wanted[env]--
		if t.wanted[env] == 0 {
			delete(t.wanted, env)
		}
	}()
	t.nudge()
	for ctx.Err() == nil {
		changed := t.namespace.Changed()
		if pod := t.pickWarm(p, stale); pod != nil {
			t.owned[pod.UID] = true
			return pod, nil
		}
		t.mu.Unlock()
		select {
		case <-changed:
		case <-time.After(sweepInterval): // a pod that is given back raises no event
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
	return nil, fmt.Errorf("no pod of environment %q became ready: %w", env, ctx.Err())
}

// pickWarm returns the oldest pod that will do, or nil. It needs the lock.
func (t *tenant) pickWarm(p plan, stale map[types.UID]string) *corev1.Pod {
	var fit []*corev1.Pod
	for _, pod := range t.namespace.Pods() {
		switch {
		case t.owned[pod.UID] || pod.DeletionTimestamp != nil:
		case !isWarm(pod):
			if pod.Labels[labelFunction] == p.fn.Metadata.Name {
				return nil // a stray is not in the pool's count, so it must go first
			}
		case isReady(pod) && stale[pod.UID] != pod.ResourceVersion && runs(pod, p.fn.Spec.Environment.Name, p.image):
			fit = append(fit, pod)
		}
	}
	if len(fit) == 0 {
		return nil
	}
	return slices.MinFunc(fit, byAge)
}

var errStale = errors.New("the pod has changed since it was cached")

// convert relabels and specializes a pod that the tenant owns. However it
// fails, even by a panic, the pod is no longer owned.
func (t *tenant) convert(ctx context.Context, pod *corev1.Pod, fn fission.Function) (worker, error) {
	w := worker{pod.Name, pod.UID, pod.Status.PodIP, t.address(pod), fn}
	undo := func() { t.disown(w.uid) }
	defer func() { undo() }()

	if err := t.relabel(ctx, pod, fn); err != nil {
		return worker{}, err
	}
	undo = func() { t.destroy(fn.Metadata.Name, w) }
	if err := t.specialize(ctx, w); err != nil {
		return worker{}, fmt.Errorf("specializing pod %s: %w", pod.Name, err)
	}
	undo = func() {}

	t.mu.Lock()
	defer t.mu.Unlock()
	if _, ok := t.plans[fn.Metadata.Name]; ok {
		t.coldStarts[fn.Metadata.Name]++
	}
	return w, nil
}

// relabel succeeds only on the version of the pod that was seen to be warm, so
// a stale cache cannot have a pod specialized twice. If it takes effect and still
// fails, it leaves a stray for maintainPods to delete.
func (t *tenant) relabel(ctx context.Context, pod *corev1.Pod, fn fission.Function) error {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	_, err := t.pods.Update(ctx, specialized(pod, fn), metav1.UpdateOptions{})
	switch {
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return errStale
	case err != nil:
		return fmt.Errorf("relabelling pod %s: %w", pod.Name, err)
	}
	return nil
}

func (t *tenant) specialize(ctx context.Context, w worker) error {
	body, err := json.Marshal(w.fn)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+w.address+fission.SpecializePath, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := t.config.HTTP.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close() //nolint:errcheck // it has been read
	reply, err := io.ReadAll(io.LimitReader(resp.Body, 1<<10))
	if err == nil && resp.StatusCode/100 != 2 {
		err = fmt.Errorf("it answered %d: %s", resp.StatusCode, bytes.TrimSpace(reply))
	}
	return err
}

// destroy keeps trying, because the pod holds its place under the cap until it returns.
func (t *tenant) destroy(_ string, w worker) {
	defer t.disown(w.uid)
	for wait := time.Second; t.ctx.Err() == nil; wait = min(2*wait, 16*time.Second) {
		err := t.deletePod(w.name, metav1.Preconditions{UID: &w.uid})
		if err == nil {
			return
		}
		t.warn("deleting a pod", err)
		t.sleep(wait)
	}
}

func (t *tenant) disown(uid types.UID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.owned, uid)
	t.nudge()
}

func (t *tenant) address(pod *corev1.Pod) string {
	return net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(t.config.PodPort))
}

package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

// A farm gives each request to a pod that has room, or else makes one if it may. It
// knows its pods by their numbers, so it finds them again after any fault.
type farm struct {
	env             *chaos.Env
	maxPods, perPod int
	// pace is the least time between new pods.
	pace time.Duration

	mu    sync.Mutex
	loads map[string][]int // by namespace and number
	grown time.Time
}

func (f *farm) take(namespace string) (number int, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	number = slices.IndexFunc(f.loads[namespace], func(load int) bool { return load < f.perPod })
	if number < 0 {
		number = len(f.loads[namespace])
		if number == f.maxPods || time.Since(f.grown) < f.pace {
			return 0, false
		}
		f.loads[namespace], f.grown = append(f.loads[namespace], 0), time.Now()
	}
	f.loads[namespace][number]++
	return number, true
}

func (f *farm) give(namespace string, number int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.loads[namespace][number]--
}

func (f *farm) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	namespace := r.URL.Path[1:]
	number, ok := f.take(namespace)
	if !ok {
		http.Error(w, "busy", http.StatusTooManyRequests)
		return
	}
	defer f.give(namespace, number)
	ip, err := f.address(r.Context(), namespace, fmt.Sprint("pod-", number))
	if err == nil {
		err = post(r.Context(), &chaos.Env{HTTP: f.env.HTTP, URL: "http://" + ip}, "")
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
	}
}

func (f *farm) address(ctx context.Context, namespace, name string) (string, error) {
	pods := f.env.Kube.CoreV1().Pods(namespace)
	for range 3 {
		pod, err := pods.Get(ctx, name, metav1.GetOptions{})
		if err == nil && pod.Status.PodIP != "" {
			return pod.Status.PodIP, nil
		}
		if err != nil { // if this fails too, the next round tries again
			_, _ = pods.Create(ctx, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: name},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "work", Image: "work"}}},
			}, metav1.CreateOptions{})
		}
		time.Sleep(1500 * time.Millisecond)
	}
	return "", errors.New("the pod did not start")
}

// farming promises one thing, and keeps to the limits given.
func farming(promise chaos.Pods, maxPods, perPod int, pace time.Duration) chaos.Experiment {
	return chaos.Experiment{
		Name: "farm", Work: post, Pods: &promise,
		Waive: map[string]string{"service.reuses-pods": "it replaces a pod that has died, even if another is idle"},
		Start: func(_ context.Context, env *chaos.Env) (http.Handler, error) {
			return &farm{env: env, maxPods: maxPods, perPod: perPod, pace: pace, loads: map[string][]int{}}, nil
		},
	}
}

func TestEverySizeOfLimitIsReachedOrNotExercised(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	const reachable = 100
	sizes := []int{2}
	if thorough.On() {
		sizes = []int{1, 10, 100, 1000, 10_000}
	}
	for invariant, limited := range map[string]func(promised, kept int) chaos.Experiment{
		"service.pods-within-bounds": func(promised, kept int) chaos.Experiment { return farming(chaos.Pods{Max: promised}, kept, 1, 0) },
		"service.pod-concurrency":    func(promised, kept int) chaos.Experiment { return farming(chaos.Pods{PerPod: promised}, 1, kept, 0) },
	} {
		for _, size := range sizes {
			for name, kept := range map[string]int{"no-limit": math.MaxInt, "one-more": size + 1, "correct": size} {
				if kept == math.MaxInt && !thorough.On() {
					continue
				}
				t.Run(fmt.Sprint(invariant, "-", name, "-", size), func(t *testing.T) {
					t.Parallel()
					want, effort := contract.Violated, 0.2
					if size > reachable {
						want, effort = contract.NotExercised, 0.1
					} else if kept == size {
						want = contract.Held
					}
					r := chaos.Search(t, limited(size, kept), props.Seed(1), props.Until(invariant), props.Effort(effort))
					if got := r.Result(invariant); got.Verdict != want || want == contract.NotExercised && got.Reason == "" {
						t.Errorf("got %v, want %s", got, want)
					}
					if blamed := r.With(contract.Violated); kept == size && len(blamed) > 0 {
						t.Errorf("got %v, want nothing blamed", blamed)
					}
				})
			}
		}
	}
}

func TestAServiceThatAddsPodsOneByOneIsTakenToItsCap(t *testing.T) {
	if sim.Slowdown > 1 {
		t.Skip("under the race detector, a search does too little for the largest")
	}
	const invariant = "service.pods-within-bounds"
	promised := 5
	if thorough.On() {
		promised = 20
	}
	for kept, want := range map[int]contract.Verdict{promised: contract.Held, promised + 1: contract.Violated} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			e := farming(chaos.Pods{Max: promised}, kept, 1, time.Second)
			if got := chaos.Search(t, e, props.Seed(1), props.Until(invariant), props.Effort(0.2)).Result(invariant); got.Verdict != want {
				t.Errorf("got %v, want %s", got, want)
			}
		})
	}
}

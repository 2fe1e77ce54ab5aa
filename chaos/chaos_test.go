package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/props"
)

// guestbook writes a ConfigMap for each request, three at a time. If careless, it
// gives its slot back without a defer.
func guestbook(careless bool) chaos.Experiment {
	return chaos.Experiment{
		Name: "guestbook",
		Start: func(_ context.Context, env *chaos.Env) (http.Handler, error) {
			slots := make(chan struct{}, 3)
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				select {
				case slots <- struct{}{}:
				default:
					http.Error(w, "busy", http.StatusTooManyRequests)
					return
				}
				if !careless {
					defer func() { <-slots }()
				}
				fault.Point(r.Context(), "signing")
				entry := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "guest-"}}
				_, err := env.Kube.CoreV1().ConfigMaps(r.URL.Path[1:]).Create(r.Context(), entry, metav1.CreateOptions{})
				if careless {
					<-slots
				}
				if err != nil {
					w.WriteHeader(http.StatusBadGateway)
				}
				fmt.Fprintln(w, "signed")
			}), nil
		},
		Work: post,
	}
}

func post(ctx context.Context, env *chaos.Env, namespace string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, env.URL+"/"+namespace, nil)
	if err != nil {
		return err
	}
	resp, err := env.HTTP.Do(req)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, resp.Body)
	err = errors.Join(err, resp.Body.Close())
	if err == nil && resp.StatusCode != http.StatusOK {
		err = errors.New(resp.Status)
	}
	return err
}

func TestAServiceWithNoPodsHolds(t *testing.T) {
	t.Parallel()
	r := chaos.Search(t, guestbook(false))
	for _, result := range r.Results {
		if result.Verdict != contract.Held || strings.Contains(result.Invariant, "pod") {
			t.Error(result)
		}
	}
	fired := map[string]int64{}
	for _, f := range r.Targets[0].Faults {
		fired[f.Name] = f.Fired
	}
	for _, name := range strings.Fields("panic-on-entry panic-at-write panic-mid-body panic-in-call panic-at-point api-error lose-reply delay-reply duplicate restart storm") {
		if fired[name] == 0 {
			t.Errorf("%s never fired: %v", name, r.Targets[0].Faults)
		}
	}
}

func TestCapacityLeakedByPanicsIsFound(t *testing.T) {
	t.Parallel()
	result := chaos.Search(t, guestbook(true), props.Until("service.recovers")).Result("service.recovers")
	if result.Verdict != contract.Violated || !strings.Contains(result.String(), "panic-") {
		t.Error(result)
	}
	t.Log(result)
}

func TestTheSteadyStateComesFirst(t *testing.T) {
	broken := guestbook(false)
	broken.Work = func(context.Context, *chaos.Env, string) error { return errors.New("no such route") }
	r := chaos.Search(t, broken, props.Effort(0.05))
	if result := r.Result("service.steady-state"); result.Verdict != contract.Violated || len(result.Violation.Steps) > 0 {
		t.Errorf("got %v\nwant it violated with no steps", result)
	}
	if violated := r.With(contract.Violated); len(violated) != 1 {
		t.Errorf("got %v, want nothing else blamed", violated)
	}
}

func TestAUsersOwnInvariant(t *testing.T) {
	e := guestbook(false)
	e.Invariants = []chaos.Invariant{{
		Name: "guestbook.small", Guarantee: "It never has over five entries.",
		Check: func(ctx context.Context, env *chaos.Env) error {
			list, err := env.Kube.CoreV1().ConfigMaps("early").List(ctx, metav1.ListOptions{})
			if err == nil && len(list.Items) > 5 {
				err = fmt.Errorf("it has %d", len(list.Items))
			}
			return err
		},
	}}
	if result := chaos.Search(t, e, props.Until("guestbook.small")).Result("guestbook.small"); !strings.Contains(result.String(), "it has 6") {
		t.Error(result)
	}
}

func TestBadExperiments(t *testing.T) {
	for want, change := range map[string]func(*chaos.Experiment){
		"a Work function or Samples": func(e *chaos.Experiment) { e.Work = nil },
		"Recovery is -1s":            func(e *chaos.Experiment) { e.Recovery = -time.Second },
		"negative number":            func(e *chaos.Experiment) { e.Pods = &chaos.Pods{Max: -1} },
		`Without is ["CEL"]`:         func(e *chaos.Experiment) { e.Without = []kube.Feature{"CEL"} },
		"needs a Check":              func(e *chaos.Experiment) { e.Invariants = []chaos.Invariant{{Name: "mine"}} },
	} {
		e := guestbook(false)
		change(&e)
		if _, err := e.Spec(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

package chaos_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/props"
)

func TestASweepThatLeavesSomethingOutIsNotHeld(t *testing.T) {
	repeat := func(n int, f func(api, int) error) func(api) error {
		return func(a api) (err error) {
			for i := range n {
				err = errors.Join(err, f(a, i))
			}
			return err
		}
	}
	for cause, e := range map[string]chaos.Experiment{
		"the first 21 writes at create secrets": {
			Work: post, Start: func(_ context.Context, env *chaos.Env) (http.Handler, error) {
				write := repeat(22, func(a api, _ int) error { return a.create(secrets, "metadata: {name: a}") })
				return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _ = write(apiOf(r.Context(), env)) }), nil
			},
		},
		"the last 20 changes to configmaps": {
			Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
				_, _ = env.Kube.CoreV1().ConfigMaps("default").Watch(ctx, metav1.ListOptions{}) // it ends with ctx
				return nil, nil
			},
			Work: working(repeat(21, func(a api, i int) error {
				return errors.Join(ask(a), a.patch(configMaps+"/request", fmt.Sprintf("data: {a: '%d'}", i)))
			})),
		},
		"could not be compared": {Start: polling(doNothing), Work: working(func(a api) error {
			// Each run makes an object of another kind from the run that it is compared with.
			if time.Since(time.Now().Truncate(24*time.Hour)) > 5*time.Minute {
				return ask(a)
			}
			return a.create(secrets, "metadata: {generateName: a-}")
		})},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			e.Name = "wide"
			wantVerdict(t, chaos.Search(t, e, props.Effort(0.05)), "service.swept", contract.NotExercised, cause)
		})
	}
}

func TestTheSweepReachesACallThatPlainWorkDoesNotMake(t *testing.T) {
	fragile := func(ctx context.Context, env *chaos.Env) {
		if _, err := env.Kube.CoreV1().Secrets("default").Get(ctx, "state", metav1.GetOptions{}); apierrors.IsInternalError(err) {
			go panic("it expects no such error")
		}
	}
	for name, e := range map[string]chaos.Experiment{
		"a restart": {Work: working(ask), Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
			if asked(apiOf(ctx, env)) {
				fragile(ctx, env)
			}
			return nil, nil
		}},
		"a timer": {Work: working(ask), Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
			timer := time.AfterFunc(150*time.Second, func() { fragile(ctx, env) })
			context.AfterFunc(ctx, func() { timer.Stop() })
			return nil, nil
		}},
		"requests that overlap": {Work: post, Start: func(_ context.Context, env *chaos.Env) (http.Handler, error) {
			var running atomic.Int64
			return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				defer running.Add(-1)
				if running.Add(1) > 2 {
					fragile(r.Context(), env)
				}
				time.Sleep(time.Second)
			}), nil
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e.Name = "fragile"
			wantFoundBySweep(t, e, "service.no-crash", "get secrets")
		})
	}
}

// The service makes two objects when it is first started, and the faulty one looks only for the first.
func TestTheSweepReachesTheWritesOfTheFirstStart(t *testing.T) {
	for want, marker := range map[contract.Verdict]string{contract.Violated: secrets + "/key", contract.Held: configMaps + "/certificate"} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			e := chaos.Experiment{Name: "bootstrap", Work: working(ask), Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
				a := apiOf(ctx, env)
				if err := a.Get().AbsPath(marker).Do(ctx).Error(); !apierrors.IsNotFound(err) {
					return nil, err
				}
				if err := a.create(secrets, "metadata: {name: key}"); err != nil && !apierrors.IsAlreadyExists(err) {
					return nil, err
				}
				return nil, a.create(configMaps, "metadata: {name: certificate}")
			}}
			r := chaos.Search(t, e, props.Until("service.converges"))
			if want == contract.Violated {
				wantVerdict(t, r, "service.converges", want, "ConfigMap default/certificate is missing")
				wantVerdict(t, r, "service.converges", want, "before-start")
				return
			}
			wantVerdict(t, r, "service.converges", want, "")
			wantVerdict(t, r, "service.swept", want, "")
		})
	}
}

func wantFoundBySweep(t *testing.T, e chaos.Experiment, invariant, text string) {
	t.Helper()
	// With no budget the sweep is played whole, and it comes before any mixture.
	r := chaos.Search(t, e, props.Until(invariant))
	wantVerdict(t, r, invariant, contract.Violated, text)
	if swept := r.Result("service.swept"); swept.Checks+10 < r.Targets[0].Scenarios {
		t.Errorf("it took %d scenarios, want one of the sweep's %d to show it", r.Targets[0].Scenarios, swept.Checks)
	}
}

// A second after it starts, the service removes a Secret for which a list like an informer's shows no request.
func TestTheSweepGivesAStaleViewTimeToDoHarm(t *testing.T) {
	t.Parallel()
	e := chaos.Experiment{Name: "trusting", Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		requests := env.Kube.CoreV1().ConfigMaps("default")
		_, _ = requests.Watch(ctx, metav1.ListOptions{}) // it ends with ctx
		time.AfterFunc(time.Second, func() {
			if list, err := requests.List(ctx, metav1.ListOptions{ResourceVersion: "0"}); err == nil && len(list.Items) == 0 {
				_ = apiOf(ctx, env).remove(secrets + "/answer") // it may not be there
			}
		})
		return nil, nil
	}, Work: working(func(a api) error {
		_ = a.create(secrets, "metadata: {name: answer}") // it may be there
		return ask(a)
	})}
	wantFoundBySweep(t, e, "service.spares-the-living", "stale-restart")
}

// prompt is like polling, and also reconciles as soon as a ConfigMap changes.
func prompt(reconcile func(api) error) func(context.Context, *chaos.Env) (http.Handler, error) {
	return func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		changes, err := env.Kube.CoreV1().ConfigMaps("default").Watch(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		go func() {
			defer changes.Stop()
			for events := changes.ResultChan(); ctx.Err() == nil; {
				_ = reconcile(apiOf(ctx, env))
				select {
				case _, open := <-events:
					if !open {
						events = nil
					}
				case <-ctx.Done():
				case <-time.After(20 * time.Second):
				}
			}
		}()
		return nil, nil
	}
}

// The service answers with a Secret and then notes that it has, and cleans up only what it has noted.
func TestTheSweepDeletesTheRequestWhileTheServiceIsDown(t *testing.T) {
	t.Parallel()
	e := chaos.Experiment{Name: "noting", Start: prompt(func(a api) error {
		var found [3]bool
		for i, path := range []string{configMaps + "/request", secrets + "/answer", secrets + "/note"} {
			err := a.Get().AbsPath(path).Do(a.ctx).Error()
			if err != nil && !apierrors.IsNotFound(err) {
				return err
			}
			found[i] = err == nil
		}
		switch requested, answered, noted := found[0], found[1], found[2]; {
		case requested && !noted:
			if !answered {
				if err := a.create(secrets, "metadata: {name: answer}"); err != nil {
					return err
				}
			}
			return a.create(secrets, "metadata: {name: note}")
		case requested && !answered:
			return a.create(secrets, "metadata: {name: answer}")
		case !requested && noted && answered:
			return a.remove(secrets + "/answer")
		case !requested && noted:
			return a.remove(secrets + "/note")
		}
		return nil
	})}
	e.Work = working(func(a api) error {
		err := ask(a)
		for a.get(secrets+"/answer", "kind") == "" && a.ctx.Err() == nil {
			time.Sleep(100 * time.Millisecond)
		}
		return errors.Join(err, a.ctx.Err())
	})
	wantFoundBySweep(t, e, "service.converges", "Secret default/answer should not be there")
}

package chaos_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

// gatewayMain is written as programs are, and knows nothing of the simulation. It passes
// requests to a Service, and exits when it loses the API server.
func gatewayMain() {
	backend := flag.String("backend", "", "")
	limit := flag.Int("connections", 0, "")
	flag.Parse()
	requests := promauto.NewCounter(prometheus.CounterOpts{Name: "gateway_requests_total"})
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	config, err := rest.InClusterConfig()
	if err != nil {
		log.Panic(err)
	}
	client := http.DefaultClient
	if *limit > 0 {
		client = &http.Client{Transport: &http.Transport{MaxConnsPerHost: *limit}}
	}
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		requests.Inc()
		req, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, *backend, nil)
		resp, err := client.Do(req)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer func() { _ = resp.Body.Close() }()
		_, _ = io.Copy(w, resp.Body)
	})
	go func() { log.Fatal(http.ListenAndServe(":8080", nil)) }() //nolint:gosec // it is simulated
	for api := kubernetes.NewForConfigOrDie(config); ctx.Err() == nil; time.Sleep(20 * time.Second) {
		if _, err := api.CoreV1().Namespaces().Get(ctx, "default", metav1.GetOptions{}); err != nil && ctx.Err() == nil {
			log.Println("the API server is gone")
			os.Exit(3) //nolint:gocritic // as programs do
		}
	}
}

const backendYAML = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: backend, namespace: shop}
spec:
  selector: {matchLabels: {app: backend}}
  template:
    metadata: {labels: {app: backend}}
    spec: {containers: [{name: web, image: web}]}
---
apiVersion: v1
kind: Service
metadata: {name: backend, namespace: shop}
spec: {selector: {app: backend}, ports: [port: 8080]}
`

func file(t *testing.T, text string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "objects.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func gateway(t *testing.T, args ...string) chaos.Experiment {
	return chaos.Experiment{
		Name: "gateway", Main: gatewayMain, Args: append(args, "-backend", "http://backend.shop.svc:8080"), Install: file(t, backendYAML),
		Work: func(ctx context.Context, _ *chaos.Env, _ string) error {
			req, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost:8080/", nil)
			resp, err := http.DefaultClient.Do(req)
			if err != nil {
				return err
			}
			defer func() { _ = resp.Body.Close() }()
			if body, err := io.ReadAll(resp.Body); err != nil || string(body) != "ok\n" {
				return fmt.Errorf("got %q: %w", body, err)
			}
			return nil
		},
	}
}

func TestAProgramRunsUnchanged(t *testing.T) {
	for name, args := range map[string][]string{"DefaultTransport": nil, "over a socket": {"-connections", "2"}} {
		t.Run(name, func(t *testing.T) {
			if args != nil {
				thorough.Only(t)
			}
			t.Parallel()
			r := chaos.Search(t, gateway(t, args...), props.Effort(0.4))
			if bad := r.With(contract.Violated, contract.Inconclusive); len(bad) > 0 || r.Result("service.recovers").Verdict != contract.Held {
				t.Error(r.Results)
			}
			for _, fault := range []string{"panic-at-write", "kill-pod", "restart", "api-outage"} {
				if !slices.ContainsFunc(r.Targets[0].Faults, func(f report.Fault) bool { return f.Name == fault && f.Fired > 0 }) {
					t.Errorf("%s never fired: %v", fault, r.Targets[0].Faults)
				}
			}
		})
	}
}

func TestAProcessThatExitsIsStartedAgain(t *testing.T) {
	t.Parallel()
	r := chaos.Replay(t, gateway(t), corpus.Scenario{Steps: []corpus.Step{{Do: "api-outage"}, {Do: "sleep", Args: corpus.Values{"for": "15s"}}}})
	timeline := report.Timeline(r.Targets[0].Timeline)
	if !strings.Contains(timeline, "the API server is gone") || !strings.Contains(timeline, "exited with status 3") {
		t.Errorf("want its last words and its exit in:\n%s", timeline)
	}
	if result := r.Result("service.recovers"); result.Verdict != contract.Held {
		t.Error(result)
	}
}

func TestAnExitWithNoFaultIsBlamedWithItsLastWords(t *testing.T) {
	t.Parallel()
	result := chaos.Search(t, gateway(t, "-connections", "many")).Result("service.steady-state")
	if text := result.String(); result.Verdict != contract.Violated || !strings.Contains(text, "exited with status 2") || !strings.Contains(text, "log") {
		t.Error(result)
	}
}

var startedBefore bool

func TestWhatCannotBeJudgedIsInconclusive(t *testing.T) {
	idle := func(context.Context, *chaos.Env) (http.Handler, error) { return nil, nil }
	succeed := func(context.Context, *chaos.Env, string) error { return nil }
	for want, experiment := range map[string]func(*testing.T) chaos.Experiment{
		"GET /api/v1/namespaces/early/pods/web/proxy": func(*testing.T) chaos.Experiment {
			return chaos.Experiment{Start: idle, Work: func(ctx context.Context, env *chaos.Env, ns string) error {
				return env.Kube.CoreV1().RESTClient().Get().Namespace(ns).Resource("pods").Name("web").SubResource("proxy").Do(ctx).Error()
			}}
		},
		"wrote nothing in answer": func(t *testing.T) chaos.Experiment {
			return chaos.Experiment{Start: idle, Samples: file(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")}
		},
		"ConfigMap No! cannot be created": func(t *testing.T) chaos.Experiment {
			return chaos.Experiment{Start: idle, Samples: file(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: "No!"}}`)}
		},
		"cannot be started twice": func(*testing.T) chaos.Experiment {
			return chaos.Experiment{Work: succeed, Start: func(context.Context, *chaos.Env) (http.Handler, error) {
				if startedBefore {
					panic("registered twice")
				}
				startedBefore = true
				return nil, nil
			}}
		},
	} {
		t.Run(strings.Fields(want)[0], func(t *testing.T) {
			t.Parallel()
			e := experiment(t)
			e.Name = "unjudged"
			r := chaos.Search(t, e)
			if result := r.Result("service.steady-state"); !strings.Contains(result.Reason, want) || len(r.With(contract.Held, contract.Violated)) > 0 {
				t.Errorf("got %v, want all inconclusive for %q", r.Results, want)
			}
		})
	}
}

func TestABudgetSaysWhatItLeavesOfTheSweep(t *testing.T) {
	t.Parallel()
	if result := chaos.Search(t, guestbook(false), props.Effort(0.01)).Result("service.swept"); result.Verdict != contract.NotExercised ||
		!strings.Contains(result.Reason, "scenarios left") {
		t.Error(result)
	}
}

// A controller that makes a pod for each request of the workload does not serve from it.
func TestPodsThatAreNeverCalledNeedNotBeReused(t *testing.T) {
	t.Parallel()
	e := chaos.Experiment{
		Name:  "launcher",
		Start: func(context.Context, *chaos.Env) (http.Handler, error) { return nil, nil },
		Work: func(ctx context.Context, env *chaos.Env, ns string) error {
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "p-"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Image: "c"}}}}
			_, err := env.Kube.CoreV1().Pods(ns).Create(ctx, pod, metav1.CreateOptions{})
			return err
		},
	}
	if r := chaos.Search(t, e, props.Effort(0.05)); r.Result("service.reuses-pods") != nil || len(r.Bugs()) > 0 {
		t.Error(r.Results)
	}
	e.Pods = &chaos.Pods{}
	if result := chaos.Search(t, e, props.Until("service.reuses-pods")).Result("service.reuses-pods"); result.Verdict != contract.Violated {
		t.Errorf("once it declares Pods, got %v", result)
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	for want, text := range map[string]string{
		"holds no Kubernetes object":          "# nothing\n",
		"document 2: it needs an apiVersion":  "{apiVersion: v1, kind: Secret}\n---\nname: a\n",
		"has no Widget in example.com/v1":     "{apiVersion: example.com/v1, kind: Widget}",
		`objects.yaml: document 1: yaml: unm`: "kind: a\nkind: b\n",
	} {
		_, err := chaos.Experiment{Name: "bad", Main: func() {}, Samples: file(t, text)}.Spec()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := (chaos.Experiment{Name: "bad", Main: func() {}, Samples: []string{"absent"}}).Spec(); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v, want it to say that the file is not there", err)
	}
}

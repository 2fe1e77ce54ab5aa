package run

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	authv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

var (
	web      = labels.Set{"app": "web"}
	podChaos = place{v1alpha1.SchemeGroupVersion.WithResource("podchaos"), "staging"}
)

// A rig is a simulated cluster with the namespace staging, a service that answers
// 200, and an experiment on it with no faults.
type rig struct {
	*testing.T
	*cluster // the test's own access
	sim      *kube.Cluster
	net      *kube.Network
	config   *rest.Config
	began    time.Time

	denied        []string // such as "delete pods"
	refuseDryRuns bool
	gone          atomic.Bool
	writes        atomic.Int64
	progress      bytes.Buffer
	saved         []*report.Report
}

func scene(t *testing.T, name string, play func(*rig)) {
	t.Run(name, func(t *testing.T) {
		t.Setenv("TMPDIR", t.TempDir())
		synctest.Test(t, func(t *testing.T) {
			g := &rig{T: t, net: kube.NewNetwork(), began: time.Now()}
			g.sim = kube.NewCluster(kube.Options{
				CRDs: []kube.CRD{
					{Group: "chaos-mesh.org", Version: "v1alpha1", Kind: "PodChaos", Plural: "podchaos"},
					{Group: "example.com", Version: "v1", Kind: "Planet", ClusterScoped: true},
				},
				Network: g.net, Serve: func(*corev1.Pod) http.Handler { return http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}) },
			})
			defer time.Sleep(time.Minute) // for handlers that are still asleep
			defer g.sim.Close()
			direct, _, err := kube.Connect(g.sim)
			g.must(err)
			g.config, _, err = kube.Connect(g)
			g.must(err)
			g.cluster, err = connect(&spec.Experiment{
				Name: "trial", Namespaces: []string{"staging"}, Steady: 5 * time.Second, Recovery: 5 * time.Second,
				Workload: spec.Workload{URL: "http://service/{namespace}", Method: "GET", Rate: 4, Timeout: 2 * time.Second, Status: []int{200}},
				Abort:    spec.Abort{Window: 4 * time.Second},
			}, direct, "earlier")
			g.must(err)
			g.must(g.sim.CreateNamespace("staging"))
			g.serve(func(http.ResponseWriter, *http.Request) {})
			play(g)
		})
	})
}

// RoundTrip adds access reviews and dry runs to the simulated cluster.
func (g *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	switch {
	case g.gone.Load():
		return nil, errors.New("connection refused")
	case strings.HasSuffix(req.URL.Path, "/selfsubjectaccessreviews"):
		var review authv1.SelfSubjectAccessReview
		g.must(json.NewDecoder(req.Body).Decode(&review))
		asked := review.Spec.ResourceAttributes
		review.Status.Allowed = !slices.Contains(g.denied, asked.Verb+" "+asked.Resource)
		g.must(json.NewEncoder(reply).Encode(review))
	case req.URL.Query().Has("dryRun") && g.refuseDryRuns:
		reply.WriteHeader(http.StatusUnprocessableEntity)
	case req.URL.Query().Has("dryRun"):
		_, _ = io.Copy(reply, req.Body)
	default:
		if req.Method != http.MethodGet {
			g.writes.Add(1)
		}
		return g.sim.RoundTrip(req)
	}
	return reply.Result(), nil
}

func (g *rig) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *rig) serve(h http.HandlerFunc) { g.net.Serve("service", h) }

// between reports whether the time is within these seconds of the start.
func (g *rig) between(from, to float64) bool {
	now := time.Since(g.began).Seconds()
	return from <= now && now < to
}

func (g *rig) failBetween(from, to float64) {
	g.serve(func(w http.ResponseWriter, _ *http.Request) {
		if g.between(from, to) {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
}

func (g *rig) addPods(namespace string, n int) {
	for range n {
		_, err := g.kube.CoreV1().Pods(namespace).Create(context.Background(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "web-", Labels: web},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web"}}},
		}, metav1.CreateOptions{})
		g.must(err)
	}
}

// add gives the experiment a fault that lasts from 5s to 15s, unless it probes reuse first.
func (g *rig) add(f spec.Fault) {
	f.Name, f.Duration = "fault-"+string(rune('a'+len(g.e.Faults))), 10*time.Second
	g.e.Faults = append(g.e.Faults, f)
}

func (g *rig) addKill() {
	g.addPods("staging", 3)
	g.add(spec.Fault{PodKill: &spec.PodKill{Namespace: "staging", Selector: web.AsSelector(), Count: 2}})
}

func (g *rig) addChurn(count int, template ...*unstructured.Unstructured) {
	g.add(spec.Fault{NamespaceChurn: &spec.NamespaceChurn{Count: count, Template: template}})
}

func (g *rig) addChaos(finalizers ...string) {
	m := manifestOf("PodChaos")
	m.Object.SetFinalizers(finalizers)
	g.add(spec.Fault{ChaosMesh: m})
}

func manifestOf(kind string) *spec.Manifest {
	o := &unstructured.Unstructured{}
	o.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind(kind))
	o.SetName("fail")
	o.SetNamespace("staging")
	selector := v1alpha1.GenericSelectorSpec{Namespaces: []string{"staging"}, LabelSelectors: web}
	return &spec.Manifest{Object: o, Selectors: []v1alpha1.PodSelectorSpec{{GenericSelectorSpec: selector}}}
}

// setStatus plays Chaos Mesh's controller, 2s into the fault.
func (g *rig) setStatus(status string) {
	time.AfterFunc(7*time.Second, func() {
		_, err := g.in(podChaos).Patch(g.Context(), "fail", types.MergePatchType, []byte(`{"status":`+status+`}`), metav1.PatchOptions{}, "status")
		g.must(err)
	})
}

func object(apiVersion, kind, name string, data map[string]any) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}, "data": data}}
}

func (g *rig) try(ctx context.Context) (*report.Report, error) {
	var mu sync.Mutex
	return Run(ctx, g.e, g.config, Options{Progress: &g.progress, Transport: g.net, CleanupTimeout: 20 * time.Second, Save: func(r *report.Report) {
		mu.Lock()
		defer mu.Unlock()
		g.saved = append(g.saved, r)
	}})
}

// verdicts maps an invariant's name to its verdict, or to that, ": " and some of its text.
type verdicts map[string]string

// expect runs the experiment. What want leaves out must have the verdict others.
func (g *rig) expect(others contract.Verdict, want verdicts) *report.Report {
	g.Helper()
	rep, err := g.try(g.Context())
	g.must(err)
	g.check(rep, others, want)
	return rep
}

func (g *rig) check(rep *report.Report, others contract.Verdict, want verdicts) {
	g.Helper()
	for name := range want {
		if rep.Result(name) == nil {
			g.Errorf("the report has no %s", name)
		}
	}
	for _, got := range rep.Results {
		verdict, text, _ := strings.Cut(want[got.Invariant], ": ")
		if verdict == "" {
			verdict = string(others)
		}
		if string(got.Verdict) != verdict || !strings.Contains(got.String(), text) {
			g.Errorf("got %v\nwant %s %s", got, verdict, text)
		}
	}
	if g.Failed() {
		g.Log("\n" + g.progress.String())
	}
}

func (g *rig) isClean() {
	g.Helper()
	for _, p := range []place{podChaos, namespaces} {
		if left, err := g.owned(g.Context(), p, ""); err != nil || len(left) > 0 {
			g.Errorf("left behind: %v, %v", left, err)
		}
	}
}

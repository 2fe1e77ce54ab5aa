package kube_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/internal/clustersuite"
	"github.com/shakedown/shakedown/chaos/kube"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const suiteCRDs = "../internal/clustersuite/testdata/crds.yaml"

func load(t testing.TB, paths ...string) []kube.CRD {
	t.Helper()
	crds, err := kube.LoadCRDs(paths...)
	check(t, err)
	return crds
}

func inCluster(t *testing.T, opts kube.Options, f func(*testing.T, *kube.Cluster, kubernetes.Interface)) {
	synctest.Test(t, func(t *testing.T) {
		c := kube.NewCluster(opts)
		defer c.Close()
		_, client, err := kube.Connect(c)
		check(t, err)
		f(t, c, client)
	})
}

func addPod(t *testing.T, client kubernetes.Interface, name string) {
	_, err := client.CoreV1().Pods("default").Create(t.Context(), &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "main"}}},
	}, metav1.CreateOptions{})
	check(t, err)
}

func TestBehavesLikeARealCluster(t *testing.T) {
	// The real control plane has no node either.
	opts := kube.Options{CRDs: load(t, suiteCRDs), StartDelay: func(*corev1.Pod) time.Duration { return -1 }}
	inCluster(t, opts, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		config, _, err := kube.Connect(c)
		check(t, err)
		clustersuite.Run(t, config)
	})
}

func TestPodServesFromStartUntilKilled(t *testing.T) {
	network := kube.NewNetwork()
	inCluster(t, kube.Options{
		Network:    network,
		Serve:      func(*corev1.Pod) http.Handler { return http.NotFoundHandler() },
		StartDelay: func(*corev1.Pod) time.Duration { return -1 },
	}, func(t *testing.T, c *kube.Cluster, client kubernetes.Interface) {
		addPod(t, client, "a")
		pod := c.Pods()[0]
		expect := func(when, want string) {
			if got := fetch(t.Context(), network, "http://"+pod.IP+":8888"); !strings.Contains(got, want) {
				t.Errorf("%s: got %q, want %q", when, got, want)
			}
		}
		time.Sleep(time.Hour)
		expect("waiting", "refused")
		c.StartPods()
		expect("started", "404")
		c.KillPod(pod)
		expect("killed", "refused")
	})
}

func TestInformerOutlastsWatchFaults(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, client kubernetes.Interface) {
		informer := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithNamespace("default")).Core().V1().Pods().Informer()
		go informer.RunWithContext(t.Context())
		expect := func(when string, want int) {
			time.Sleep(time.Minute)
			if pods, watches := len(informer.GetStore().List()), c.Watches("default"); pods != want || watches != 1 {
				t.Errorf("%s: %d pods and %d watches, want %d and 1", when, pods, watches, want)
			}
		}
		expect("at first", 0)
		c.LagWatches(90 * time.Second)
		addPod(t, client, "a")
		expect("lagging", 0)
		expect("after the lag", 1)
		c.DropWatches(false)
		addPod(t, client, "b")
		expect("dropped", 2)
		c.DropWatches(true)
		c.KillPod(c.Pods()[0])
		expect("expired", 1)
	})
}

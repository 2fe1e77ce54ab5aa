package kube_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/kube"
)

// arrived returns the events that a watch has ready.
func arrived(w watch.Interface) (events []string) {
	for {
		synctest.Wait()
		select {
		case e := <-w.ResultChan():
			events = append(events, fmt.Sprint(e.Type, " ", e.Object.(metav1.Object).GetName()))
		default:
			return events
		}
	}
}

func expectEvents(t *testing.T, when string, w watch.Interface, want ...string) {
	t.Helper()
	if got := arrived(w); !slices.Equal(got, want) {
		t.Errorf("%s: got the events %q, want %q", when, got, want)
	}
}

func TestOneResourceLagsBehindTheOthers(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, client kubernetes.Interface) {
		configMaps, err := client.CoreV1().ConfigMaps("").Watch(t.Context(), metav1.ListOptions{})
		check(t, err)
		secrets, err := client.CoreV1().Secrets("").Watch(t.Context(), metav1.ListOptions{})
		check(t, err)
		if n := c.LagWatchesOf("secrets", time.Minute); n != 1 {
			t.Errorf("%d watches lag, want 1", n)
		}
		succeed(t, c, "POST", core+"secrets", `metadata: {name: a}`)
		succeed(t, c, "POST", core+"configmaps", `metadata: {name: b}`)
		succeed(t, c, "DELETE", core+"secrets/a", "")
		expectEvents(t, "another resource", configMaps, "ADDED b")
		expectEvents(t, "during the lag", secrets)
		time.Sleep(time.Minute)
		expectEvents(t, "after the lag", secrets, "ADDED a", "DELETED a")
	})
}

func TestRewindServesThePastAndThenCatchesUp(t *testing.T) {
	inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, client kubernetes.Interface) {
		succeed(t, c, "POST", core+"secrets", `metadata: {name: a}`)
		succeed(t, c, "POST", core+"secrets", `metadata: {name: b}`)
		succeed(t, c, "DELETE", core+"secrets/a", "")
		if c.Rewind("secrets", 4, time.Minute) || !c.Rewind("secrets", 2, time.Minute) {
			t.Fatal("of three writes, four could be rewound, or two could not")
		}
		secrets := client.CoreV1().Secrets("default")
		list := func(version, want string) string {
			l, err := secrets.List(t.Context(), metav1.ListOptions{ResourceVersion: version})
			check(t, err)
			if len(l.Items) != 1 || l.Items[0].Name != want {
				t.Errorf("a list at the version %q has %v, want %s", version, l.Items, want)
			}
			return l.ResourceVersion
		}
		list("", "b")
		w, err := secrets.Watch(t.Context(), metav1.ListOptions{ResourceVersion: list("0", "a")})
		check(t, err)
		expectEvents(t, "while rewound", w)
		time.Sleep(time.Minute)
		expectEvents(t, "afterwards", w, "ADDED b", "DELETED a")
		list("0", "b")
	})
}

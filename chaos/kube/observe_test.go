package kube_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	"github.com/shakedown/shakedown/chaos/kube"
)

// populate makes, through clients, one of each thing that the controllers act on.
func populate(t testing.TB, c *kube.Cluster) {
	succeed(t, c, "POST", "/api/v1/namespaces", `metadata: {name: team}`)
	succeed(t, c, "POST", apps+"deployments", `{metadata: {name: web}, spec: {`+workload+`}}`)
	succeed(t, c, "POST", core+"services", `{metadata: {name: web}, spec: {type: NodePort, selector: {app: web}, ports: [{port: 80}]}}`)
	succeed(t, c, "POST", core+"persistentvolumeclaims", `{metadata: {name: data}, spec: {`+claimSpec+`}}`)
	time.Sleep(time.Minute)
}

func TestOnlyWhatAClientCreatesIsRequested(t *testing.T) {
	var mu sync.Mutex
	var changes []kube.Change
	opts := kube.Options{CRDs: load(t, suiteCRDs), Observe: func(change kube.Change) {
		mu.Lock()
		defer mu.Unlock()
		changes = append(changes, change)
	}}
	inCluster(t, opts, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
		populate(t, c)
		succeed(t, c, "GET", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "")
		succeed(t, c, "POST", widgets, `{apiVersion: suite.example.com/v1, kind: Widget, metadata: {name: a}}`)
		var kinds []string
		for _, o := range c.Objects() {
			kinds = append(kinds, o.Kind+map[bool]string{true: "*"}[o.Requested])
			if o.Custom != (o.Kind == "Widget") || !bytes.Contains(o.JSON, []byte(o.GetUID())) {
				t.Errorf("the %s is custom: %v, and has the JSON %s", o.Kind, o.Custom, o.JSON)
			}
		}
		want := "Node Namespace ServiceAccount Namespace* ServiceAccount Deployment* ReplicaSet Pod " +
			"Service* Endpoints EndpointSlice PersistentVolumeClaim* PersistentVolume Widget*"
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("the objects are\n%s, want\n%s", got, want)
		}

		succeed(t, c, "DELETE", apps+"deployments/web", "")
		time.Sleep(time.Minute)
		mu.Lock()
		defer mu.Unlock()
		var byClients []string
		latest := map[types.UID]string{}
		for _, change := range changes {
			if change.Request != nil {
				byClients = append(byClients, change.Request.Method+" "+change.After.Kind)
			}
			if uid := change.After.GetUID(); string(change.Before.JSON) != latest[uid] {
				t.Errorf("%s %s follows %s, want %s", change.Type, change.After.Kind, change.Before.JSON, latest[uid])
			}
			latest[change.After.GetUID()] = string(change.After.JSON)
		}
		want = "POST Namespace, POST Deployment, POST Service, POST PersistentVolumeClaim, POST Widget, DELETE Deployment"
		if got := strings.Join(byClients, ", "); got != want {
			t.Errorf("the writes with a request are %s, want %s", got, want)
		}
	})
}

func TestOffsetShiftsEverythingButNames(t *testing.T) {
	run := func(offset uint16) (names, numbers []string) {
		inCluster(t, kube.Options{Offset: offset}, func(t *testing.T, c *kube.Cluster, _ kubernetes.Interface) {
			populate(t, c)
			for _, o := range c.Objects() {
				names = append(names, o.GetName())
				numbers = append(numbers, string(o.GetUID()), o.GetResourceVersion())
				if svc, ok := o.Object.(*corev1.Service); ok {
					numbers = append(numbers, svc.Spec.ClusterIP, fmt.Sprint(svc.Spec.Ports[0].NodePort))
				}
			}
			numbers = append(numbers, c.Pods()[0].IP)
		})
		return names, numbers
	}
	names, numbers := run(0)
	otherNames, otherNumbers := run(1000)
	if !slices.Equal(names, otherNames) {
		t.Fatalf("the names went from %v to %v", names, otherNames)
	}
	for i, n := range numbers {
		if n == otherNumbers[i] {
			t.Errorf("%s did not shift", n)
		}
	}
}

func TestGeneratedNamesDependOnNothingElse(t *testing.T) {
	run := func(between func(*testing.T, *kube.Cluster)) (names []string) {
		inCluster(t, kube.Options{}, func(t *testing.T, c *kube.Cluster, client kubernetes.Interface) {
			for range 3 {
				between(t, c)
				m, err := client.CoreV1().ConfigMaps("default").Create(t.Context(),
					&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "a-"}}, metav1.CreateOptions{})
				check(t, err)
				names = append(names, m.Name)
			}
		})
		return names
	}
	quiet := run(func(*testing.T, *kube.Cluster) {})
	busy := run(func(t *testing.T, c *kube.Cluster) {
		time.Sleep(time.Hour)
		send(t, c, "POST", "/api/v1/namespaces", `metadata: {name: team}`)
		succeed(t, c, "POST", "/api/v1/namespaces/team/configmaps", `metadata: {generateName: a-}`)
		succeed(t, c, "POST", core+"configmaps", `metadata: {generateName: b-}`)
		succeed(t, c, "POST", core+"configmaps?dryRun=All", `metadata: {generateName: a-}`)
		contains(t, "a bad key", send(t, c, "POST", core+"configmaps", `{metadata: {generateName: a-}, data: {a/b: c}}`), "422 ")
	})
	if !slices.Equal(quiet, busy) {
		t.Errorf("other requests changed the names from %v to %v", quiet, busy)
	}
}

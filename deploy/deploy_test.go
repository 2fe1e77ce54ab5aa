// Package deploy has only tests, of the manifests beside them and of the workflows.
package deploy

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos/mesh"
	"github.com/shakedown/shakedown/internal/repotest/controlplane"
)

const (
	searchAccount = "system:serviceaccount:shakedown:search"
	chaosAccount  = "system:serviceaccount:shakedown:chaos"
)

func TestRealClusterTakesTheManifests(t *testing.T) {
	p := controlplane.Start(t)
	_, err := p.Client.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "staging"}}, metav1.CreateOptions{})
	check(t, err)
	for _, file := range []string{"namespace.yaml", "nightly.yaml", "chaos.yaml"} {
		create(t, p, file)
	}
	t.Run("their pods are admitted as restricted", func(t *testing.T) { podsAreAdmitted(t, p) })
	t.Run("there are as many shards as pods", func(t *testing.T) { shardsMatch(t, p) })
	t.Run("the role is enough", func(t *testing.T) {
		check(t, startExperiment(t, p, chaosAccount))
		if err := startExperiment(t, p, searchAccount); err == nil {
			t.Error("the experiment also started with no role")
		}
	})
	t.Run("the role is no more than enough", func(t *testing.T) { roleIsNarrow(t, p) })
}

// create makes each object of a file. An unknown field is an error.
func create(t *testing.T, p *controlplane.Plane, file string) {
	t.Helper()
	text, err := os.ReadFile(file)
	check(t, err)
	client, err := dynamic.NewForConfig(p.Config)
	check(t, err)
	for dec := yaml.NewYAMLToJSONDecoder(strings.NewReader(string(text))); ; {
		var obj unstructured.Unstructured
		err := dec.Decode(&obj)
		if errors.Is(err, io.EOF) {
			return
		}
		check(t, err)
		resource, _ := meta.UnsafeGuessKindToResource(obj.GroupVersionKind())
		_, err = client.Resource(resource).Namespace(obj.GetNamespace()).Create(t.Context(), &obj, metav1.CreateOptions{FieldValidation: "Strict"})
		if err != nil {
			t.Fatalf("%s: %s %s: %v", file, obj.GetKind(), obj.GetName(), err)
		}
	}
}

func podsAreAdmitted(t *testing.T, p *controlplane.Plane) {
	for _, name := range []string{"nightly", "chaos"} {
		cron, err := p.Client.BatchV1().CronJobs("shakedown").Get(t.Context(), name, metav1.GetOptions{})
		check(t, err)
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: cron.Spec.JobTemplate.Spec.Template.Spec}
		pods, dryRun := p.Client.CoreV1().Pods("shakedown"), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
		_, err = pods.Create(t.Context(), pod, dryRun)
		check(t, err)
		pod.Spec.SecurityContext = nil
		if _, err := pods.Create(t.Context(), pod, dryRun); err == nil {
			t.Errorf("%s is also admitted with no security context", name)
		}
	}
}

func shardsMatch(t *testing.T, p *controlplane.Plane) {
	cron, err := p.Client.BatchV1().CronJobs("shakedown").Get(t.Context(), "nightly", metav1.GetOptions{})
	check(t, err)
	job := cron.Spec.JobTemplate.Spec
	want := corev1.EnvVar{Name: "SHAKEDOWN_SHARDS", Value: strconv.Itoa(int(*job.Completions))}
	if env := job.Template.Spec.Containers[0].Env; *job.CompletionMode != "Indexed" || !slices.Contains(env, want) {
		t.Errorf("the job is %s with %v, want Indexed with %v", *job.CompletionMode, env, want)
	}
}

// startExperiment runs the ConfigMap's experiment as user, on a server of the
// test's own, until its first request. By then its permissions have been checked.
func startExperiment(t *testing.T, p *controlplane.Plane, user string) error {
	config, err := p.Client.CoreV1().ConfigMaps("shakedown").Get(t.Context(), "chaos", metav1.GetOptions{})
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { cancel() }))
	defer web.Close()
	before, after, ok := strings.Cut(config.Data["experiment.yaml"], "http://web.staging.svc")
	if !ok {
		t.Fatal("the experiment has another URL than the one that this test replaces")
	}
	path := filepath.Join(t.TempDir(), "experiment.yaml")
	check(t, os.WriteFile(path, []byte(before+web.URL+after), 0o644))
	e, err := mesh.Load(path)
	check(t, err)

	cluster := rest.CopyConfig(p.Config)
	cluster.Impersonate.UserName = user
	_, err = e.Run(ctx, cluster, mesh.Options{Progress: t.Output(), CleanupTimeout: time.Minute})
	if err == nil && ctx.Err() == nil {
		t.Fatal("the experiment ended without a request")
	}
	return err
}

func roleIsNarrow(t *testing.T, p *controlplane.Plane) {
	for _, tt := range []struct {
		user, verb, resource, namespace string
		allowed                         bool
	}{
		{chaosAccount, "delete", "pods", "staging", true},
		{chaosAccount, "delete", "pods", "default", false},
		{chaosAccount, "create", "pods", "staging", false},
		{chaosAccount, "get", "secrets", "staging", false},
		{chaosAccount, "delete", "namespaces", "staging", false},
		{searchAccount, "list", "pods", "shakedown", false},
	} {
		review, err := p.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               tt.user,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: tt.verb, Resource: tt.resource, Namespace: tt.namespace},
			},
		}, metav1.CreateOptions{})
		check(t, err)
		if review.Status.Allowed != tt.allowed {
			t.Errorf("%+v: allowed is %v", tt, review.Status.Allowed)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

package reconciler

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/chaos/kube"
)

func TestReconciler(t *testing.T) { chaos.Check(t, experiment) }

var experiment = chaos.Experiment{
	Name: "reconciler",
	CRDs: []kube.CRD{{Group: "example.com", Version: "v1", Kind: "Greeting"}},
	Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		return nil, start(ctx, env, manager.Options{})
	},
	Work: greet,
}

func start(ctx context.Context, env *chaos.Env, opts manager.Options) error {
	log.SetLogger(logr.Discard())
	// These two are only for a search on the stock runtime, which has no network or processes.
	opts.Metrics.BindAddress, opts.Controller.SkipNameValidation = "0", new(true)
	mgr, err := NewManager(env.Config, opts)
	if err != nil {
		return err
	}
	go func() { _ = mgr.Start(ctx) }() // if it stops early, Work fails
	return nil
}

// greet creates a Greeting, and waits for its status and its ConfigMap.
func greet(ctx context.Context, env *chaos.Env, namespace string) error {
	c, err := client.New(env.Config, client.Options{Scheme: Scheme})
	if err != nil {
		return err
	}
	g := &Greeting{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "hello-"}, Spec: GreetingSpec{Text: "hello"}}
	if err := c.Create(ctx, g); err != nil {
		return err
	}
	backoff := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: 10}
	return wait.ExponentialBackoffWithContext(ctx, backoff, func(ctx context.Context) (bool, error) {
		cm, missing := env.Kube.CoreV1().ConfigMaps(namespace).Get(ctx, g.Name, metav1.GetOptions{})
		err := c.Get(ctx, client.ObjectKeyFromObject(g), g)
		return missing == nil && cm.Data["text"] == "hello" && g.Status.ObservedGeneration == g.Generation, err
	})
}

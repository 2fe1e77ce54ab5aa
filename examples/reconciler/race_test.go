package reconciler

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

var replays = flag.Int("replays", 2, "how many fresh processes must replay the race")

// A numberer gives each Greeting a ConfigMap with a number of its own. It has the
// planted race: two workers can take the same number.
type numberer struct {
	client.Client
	last  atomic.Int64
	taken [1000]atomic.Bool
}

func (n *numberer) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	number := n.last.Load() + 1
	n.last.Store(number)
	if n.taken[number%1000].Swap(true) {
		go panic(fmt.Sprint("two workers took the number ", number))
	}
	n.taken[(number+500)%1000].Store(false)
	meta := metav1.ObjectMeta{Namespace: req.Namespace, Name: req.Name}
	err := n.Create(ctx, &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"number": strconv.FormatInt(number, 10)}})
	return reconcile.Result{}, client.IgnoreAlreadyExists(err)
}

var numbering = chaos.Experiment{
	Name: "numberer",
	CRDs: experiment.CRDs,
	Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		log.SetLogger(logr.Discard())
		mgr, err := manager.New(env.Config, manager.Options{
			Scheme: Scheme, Metrics: server.Options{BindAddress: "0"},
			Controller: config.Controller{MaxConcurrentReconciles: 4, SkipNameValidation: new(true)},
		})
		if err != nil {
			return nil, err
		}
		if err := builder.ControllerManagedBy(mgr).For(&Greeting{}).Complete(&numberer{Client: mgr.GetClient()}); err != nil {
			return nil, err
		}
		go func() { _ = mgr.Start(ctx) }() // if it stops early, Work fails
		return nil, nil
	},
	Work: func(ctx context.Context, env *chaos.Env, namespace string) error {
		c, err := client.New(env.Config, client.Options{Scheme: Scheme})
		if err != nil {
			return err
		}
		g := &Greeting{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "hello-"}}
		if err := c.Create(ctx, g); err != nil {
			return err
		}
		time.Sleep(time.Second)
		return c.Get(ctx, client.ObjectKeyFromObject(g), &corev1.ConfigMap{})
	},
}

func TestARaceBetweenWorkersIsShrunkAndReplayed(t *testing.T) {
	thorough.Only(t)
	const invariant = "service.no-crash"
	found := chaos.Search(t, numbering, props.Until(invariant), props.Effort(5)).Result(invariant)
	if found.Verdict != contract.Violated {
		t.Fatal(found)
	}
	t.Log(found)
	v := found.Violation
	if s := v.Scenario.Schedule; s == nil || len(s.Pauses) < 1 || len(s.Pauses) > 4 || len(v.Steps) > 8 {
		t.Errorf("got %d steps and the schedule %v, want at most 8, and 1 to 4 pauses", len(v.Steps), s)
	}
	for i := range *replays {
		r := chaos.Replay(t, numbering, v.Scenario)
		again := r.Result(invariant)
		if again.Violation == nil || r.Targets[0].Scenarios != 1 || !cmp.Equal(again.Violation.Schedule, v.Schedule) {
			t.Fatalf("replay %d took %d plays, want the same story from the first:\n%v", i+1, r.Targets[0].Scenarios, again)
		}
	}
}

// Package reconciler is an ordinary controller-runtime operator, which keeps a
// ConfigMap for each Greeting. It knows nothing of Shakedown. The test in cmd puts its
// main under faults with a sample, and experiment_test.go does so with work of its own.
package reconciler

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// NewManager returns the operator, ready to be started.
func NewManager(config *rest.Config, opts manager.Options) (manager.Manager, error) {
	opts.Scheme = Scheme
	mgr, err := manager.New(config, opts)
	if err != nil {
		return nil, err
	}
	return mgr, builder.ControllerManagedBy(mgr).For(&Greeting{}).Owns(&corev1.ConfigMap{}).Complete(greeter{mgr.GetClient()})
}

type greeter struct{ client.Client }

func (r greeter) Reconcile(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
	var g Greeting
	if err := r.Get(ctx, req.NamespacedName, &g); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	cm := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: g.Namespace, Name: g.Name}}
	_, err := controllerutil.CreateOrUpdate(ctx, r, cm, func() error {
		cm.Data = map[string]string{"text": g.Spec.Text}
		return controllerutil.SetControllerReference(&g, cm, r.Scheme())
	})
	if err != nil || g.Status.ObservedGeneration == g.Generation {
		return reconcile.Result{}, err
	}
	g.Status.ObservedGeneration = g.Generation
	return reconcile.Result{}, r.Status().Update(ctx, &g)
}

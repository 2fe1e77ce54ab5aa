// Package clustersuite states how a Kubernetes cluster behaves, as tests that
// pass on a real control plane and on the simulated one alike.
//
// It uses only client-go and polling. The cluster must have the CRDs in testdata/crds.yaml
// and no kubelet, since the suite writes the status of pods itself: etcd, kube-apiserver and
// kube-controller-manager are enough. It starts no subtests, so it can run in a synctest
// bubble. But for a volume and a Node object, it writes only to namespaces that it creates.
package clustersuite

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

// patience bounds each behaviour. A real namespace takes some 10s to go.
const patience = 90 * time.Second

var behaviours = map[string]func(*probe){
	"identity":           identity,
	"conflicts":          conflicts,
	"status":             statusAndGeneration,
	"patches":            patches,
	"lists":              lists,
	"metadata":           metadataOnly,
	"discovery":          discovery,
	"finalizers":         finalizers,
	"owners":             owners,
	"watch-selector":     watchSelector,
	"watch-resume":       watchResume,
	"watch-list":         watchList,
	"namespace-removal":  namespaceRemoval,
	"deployment":         deploymentKeepsReplicas,
	"quota":              quota,
	"accounts":           accounts,
	"immutable":          immutableFields,
	"create-by-update":   createByUpdate,
	"events":             eventsInTwoGroups,
	"reviews":            reviews,
	"dry-run":            dryRun,
	"strict":             strictFields,
	"past-list":          pastList,
	"defaults":           defaults,
	"crd-schema":         customSchema,
	"crd-subresources":   customSubresources,
	"crd-versions":       customVersions,
	"crd-object":         definitionIsReadable,
	"apply":              applyAndConflict,
	"apply-over-update":  applyOverUpdate,
	"apply-status":       applyStatus,
	"apply-custom":       applyCustom,
	"scale":              scale,
	"recreate":           recreate,
	"revisions":          revisions,
	"pause-and-deadline": pauseAndDeadline,
	"statefulset":        statefulSet,
	"job":                jobCompletes,
	"job-orphans":        jobOrphansPods,
	"job-failure":        jobFails,
	"service":            serviceAddress,
	"endpoints":          endpointsFollowPods,
	"claims":             claimIsBound,
}

// Run checks every behaviour, all at once and each in a namespace of its own.
func Run(t *testing.T, config *rest.Config) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.WarningHandlerWithContext = rest.NoWarnings{} // It provokes some on purpose.
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		t.Fatal(err)
	}
	var wg sync.WaitGroup
	for name, behaviour := range behaviours {
		wg.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			p := &probe{Interface: client, ctx: ctx, config: config}
			if err := p.run(name, behaviour); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
	wg.Wait()
}

// A probe is one behaviour's view of the cluster. Its first failure ends it.
type probe struct {
	kubernetes.Interface
	ctx        context.Context
	config     *rest.Config
	namespace  string
	configMaps typedcorev1.ConfigMapInterface
	pods       typedcorev1.PodInterface
}

// A failure is the panic that ends a behaviour.
type failure struct{ error }

func (p *probe) run(name string, behaviour func(*probe)) (err error) {
	defer func() {
		switch v := recover().(type) {
		case nil:
		case failure:
			err = v.error
		default:
			panic(v)
		}
	}()
	core := p.CoreV1()
	ns := must(core.Namespaces().Create(p.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "suite-" + name + "-"}}, create))
	defer func() { _ = core.Namespaces().Delete(p.ctx, ns.Name, remove) }()
	p.namespace, p.configMaps, p.pods = ns.Name, core.ConfigMaps(ns.Name), core.Pods(ns.Name)
	p.eventually("the namespace has its default ServiceAccount", func() bool {
		return errorOf(core.ServiceAccounts(ns.Name).Get(p.ctx, "default", get)) == nil
	})
	behaviour(p)
	return nil
}

var (
	create metav1.CreateOptions
	get    metav1.GetOptions
	update metav1.UpdateOptions
	remove metav1.DeleteOptions
	// ours leaves out what a real cluster puts in every namespace.
	ours = metav1.ListOptions{LabelSelector: "suite=yes"}
)

func want(holds bool, format string, args ...any) {
	if !holds {
		panic(failure{fmt.Errorf(format, args...)})
	}
}

func ok(err error) { want(err == nil, "%v", err) }

func must[T any](v T, err error) T {
	ok(err)
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func refused(what string, reason metav1.StatusReason, err error) {
	want(apierrors.ReasonForError(err) == reason, "%s: got the error %v, want %s", what, err, reason)
}

func (p *probe) eventually(what string, holds func() bool) {
	err := wait.PollUntilContextCancel(p.ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) { return holds(), nil })
	want(err == nil, "gave up waiting until %s", what)
}

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: map[string]string{"suite": "yes"}}
}

func (p *probe) add(meta metav1.ObjectMeta) *corev1.ConfigMap {
	return must(p.configMaps.Create(p.ctx, &corev1.ConfigMap{ObjectMeta: meta}, create))
}

func (p *probe) gone(name string) bool {
	return apierrors.IsNotFound(errorOf(p.configMaps.Get(p.ctx, name, get)))
}

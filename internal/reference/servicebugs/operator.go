package servicebugs

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/shakedown/shakedown/chaos"
)

// An operator gives each account, which is a ConfigMap, a Secret with a password, and then marks
// it done. When the account is deleted it deletes the Secret, and lets the account go.
type operator struct {
	kubernetes.Interface
	flaw     operatorFlaw
	accounts listers.ConfigMapLister
	queue    workqueue.TypedRateLimitingInterface[cache.ObjectName]
	owed     map[types.UID]bool
}

type operatorFlaw int

const (
	marksFirst operatorFlaw = iota + 1
	owesFromMemory
	generatesNames
	leavesNoTrace
	deletesByName
	keepsFinalizer
	stampsEachTime
	countsVisits
	ignoresTombstones
)

const finalizer, doneAt = "example.com/password", "example.com/done-at"

func operatorExperiment(name string, flaw operatorFlaw) chaos.Experiment {
	return chaos.Experiment{
		Name: name,
		Start: func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
			return nil, startOperator(ctx, env.Kube, flaw)
		},
		Work: openAccount,
	}
}

func openAccount(ctx context.Context, env *chaos.Env, namespace string) error {
	accounts := env.Kube.CoreV1().ConfigMaps(namespace)
	account, err := accounts.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "account-"}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return wait.ExponentialBackoffWithContext(ctx, wait.Backoff{Duration: time.Second, Factor: 2, Steps: 8}, func(ctx context.Context) (bool, error) {
		account, err := accounts.Get(ctx, account.Name, metav1.GetOptions{})
		return err == nil && account.Annotations[doneAt] != "", nil
	})
}

func startOperator(ctx context.Context, client kubernetes.Interface, flaw operatorFlaw) error {
	factory := informers.NewSharedInformerFactory(client, 0)
	accounts := factory.Core().V1().ConfigMaps()
	o := &operator{
		Interface: client, flaw: flaw, accounts: accounts.Lister(), owed: map[types.UID]bool{},
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[cache.ObjectName]()),
	}
	_, err := accounts.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: o.enqueue, UpdateFunc: func(_, account any) { o.enqueue(account) },
		DeleteFunc: func(account any) {
			if flaw == ignoresTombstones {
				account = account.(*corev1.ConfigMap)
			}
			o.enqueue(account)
		},
	})
	factory.Start(ctx.Done())
	go o.work(ctx)
	context.AfterFunc(ctx, o.queue.ShutDown)
	return err
}

func (o *operator) enqueue(account any) {
	if name, err := cache.DeletionHandlingObjectToName(account); err == nil {
		o.queue.Add(name)
	}
}

func (o *operator) work(ctx context.Context) {
	for {
		name, shutDown := o.queue.Get()
		if shutDown {
			return
		}
		if o.reconcile(ctx, name) != nil {
			o.queue.AddRateLimited(name)
		} else {
			o.queue.Forget(name)
		}
		o.queue.Done(name)
	}
}

func (o *operator) reconcile(ctx context.Context, name cache.ObjectName) error {
	account, _ := o.accounts.ConfigMaps(name.Namespace).Get(name.Name) // it fails only if there is none
	switch {
	case account == nil && o.flaw == leavesNoTrace:
		return ignore(apierrors.IsNotFound, o.CoreV1().Secrets(name.Namespace).Delete(ctx, name.Name, metav1.DeleteOptions{}))
	case account == nil || account.GenerateName == "":
		return nil
	case account.DeletionTimestamp != nil:
		return o.close(ctx, account.DeepCopy())
	}
	return o.open(ctx, account.DeepCopy())
}

func (o *operator) open(ctx context.Context, account *corev1.ConfigMap) error {
	done := account.Annotations[doneAt] != ""
	switch {
	case account.Finalizers == nil && o.flaw != leavesNoTrace && o.flaw != ignoresTombstones:
		account.Finalizers = []string{finalizer}
		return o.update(ctx, account)
	case o.flaw == owesFromMemory && done && o.owed[account.UID]:
		return o.createSecret(ctx, account)
	case o.flaw == countsVisits && done:
		o.queue.AddAfter(cache.MetaObjectToName(account), 30*time.Second)
		account.Data = map[string]string{"visited": time.Now().Truncate(30 * time.Second).Format("150405")}
		return o.update(ctx, account)
	case done && o.flaw != stampsEachTime:
		return nil
	}
	marked := account.DeepCopy()
	metav1.SetMetaDataAnnotation(&marked.ObjectMeta, doneAt, time.Now().Format(time.RFC3339Nano))
	steps := []func() error{func() error { return o.createSecret(ctx, account) }, func() error { return o.update(ctx, marked) }}
	if o.flaw == marksFirst || o.flaw == owesFromMemory {
		o.owed[account.UID] = true
		slices.Reverse(steps)
	}
	if err := steps[0](); err != nil {
		return err
	}
	return steps[1]()
}

func (o *operator) createSecret(ctx context.Context, account *corev1.ConfigMap) error {
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: account.Name, Labels: labelsFor(account)},
		StringData: map[string]string{"password": rand.Text()},
	}
	if o.flaw != leavesNoTrace {
		secret.OwnerReferences = append(secret.OwnerReferences, *metav1.NewControllerRef(account, corev1.SchemeGroupVersion.WithKind("ConfigMap")))
	}
	if o.flaw == generatesNames {
		secret.Name, secret.GenerateName = "", account.Name+"-"
	}
	_, err := o.CoreV1().Secrets(account.Namespace).Create(ctx, secret, metav1.CreateOptions{})
	return ignore(apierrors.IsAlreadyExists, err)
}

func labelsFor(account *corev1.ConfigMap) map[string]string {
	return map[string]string{"account": string(account.UID)}
}

func (o *operator) close(ctx context.Context, account *corev1.ConfigMap) error {
	secrets := o.CoreV1().Secrets(account.Namespace)
	secret, err := secrets.Get(ctx, account.Name, metav1.GetOptions{})
	if err == nil && (maps.Equal(secret.Labels, labelsFor(account)) || o.flaw == deletesByName) {
		err = secrets.Delete(ctx, secret.Name, *metav1.NewPreconditionDeleteOptions(string(secret.UID)))
	}
	if err = ignore(apierrors.IsNotFound, err); err != nil || o.flaw == keepsFinalizer {
		return err
	}
	account.Finalizers = nil
	return o.update(ctx, account)
}

func (o *operator) update(ctx context.Context, account *corev1.ConfigMap) error {
	_, err := o.CoreV1().ConfigMaps(account.Namespace).Update(ctx, account, metav1.UpdateOptions{})
	return ignore(apierrors.IsNotFound, err)
}

func ignore(harmless func(error) bool, err error) error {
	if harmless(err) {
		return nil
	}
	return err
}

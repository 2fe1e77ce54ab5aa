package servicebugs

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	informersv1 "k8s.io/client-go/informers/core/v1"
	listersv1 "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

// watchNamespaces keeps a pool for each namespace until ctx ends.
func (e *executor) watchNamespaces(ctx context.Context) error {
	informer := informersv1.NewNamespaceInformer(e.Kube, 0, nil)
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    func(obj any, atStart bool) { e.observe(ctx, obj.(*corev1.Namespace), !atStart) },
		UpdateFunc: func(_, obj any) { e.observe(ctx, obj.(*corev1.Namespace), true) },
		DeleteFunc: func(obj any) {
			if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
				e.remove(name.Name)
			}
		},
	})
	if err != nil {
		return err
	}
	for e.flaws.has(busyWait) && !handler.HasSynced() {
		continue
	}
	if e.flaws.has(endlessWatch) {
		go informer.RunWithContext(context.WithoutCancel(ctx))
	} else {
		go informer.RunWithContext(ctx)
	}
	if !cache.WaitForCacheSync(ctx.Done(), handler.HasSynced) {
		return ctx.Err()
	}
	return nil
}

func (e *executor) observe(ctx context.Context, ns *corev1.Namespace, late bool) {
	if ns.Name == metav1.NamespaceDefault || strings.HasPrefix(ns.Name, "kube-") || late && e.flaws.has(noLateNamespaces) {
		return
	}
	p, _ := e.lookUp(ns.Name)
	if p != nil && (ns.DeletionTimestamp != nil || ns.UID != p.namespace.UID) {
		e.remove(ns.Name)
		p = nil
	}
	if p == nil && ns.DeletionTimestamp == nil {
		e.add(ctx, ns, late)
	}
}

func (e *executor) add(ctx context.Context, ns *corev1.Namespace, late bool) {
	informer := informersv1.NewFilteredPodInformer(e.Kube, ns.Name, 0,
		cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
		func(o *metav1.ListOptions) { o.LabelSelector = typeLabel + "=" + poolManager })
	lister := listersv1.NewPodLister(informer.GetIndexer())
	p := newPool(e.Kube.CoreV1().Pods(ns.Name), lister.Pods(ns.Name), ns, e.flaws)
	hasty := late && e.flaws.has(hastyLister)

	poolCtx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	p.stop = func() { cancel(); <-done }
	informerCtx := poolCtx
	if e.flaws.has(lingeringInformer) {
		informerCtx = ctx
	}
	go informer.RunWithContext(informerCtx)
	go func() {
		defer close(done)
		if hasty || e.flaws.has(unsyncedLister) || cache.WaitForCacheSync(poolCtx.Done(), informer.HasSynced) {
			p.run(poolCtx)
		}
	}()

	e.mu.Lock()
	e.pools[ns.Name] = p
	if !late || !e.flaws.has(lateLister|hastyLister) {
		e.listers[ns.Name] = lister
	}
	e.mu.Unlock()
	if hasty {
		e.listers[ns.Name] = lister // the one-line fix
	}
}

// remove is called when a namespace starts to terminate, and again when it is gone.
func (e *executor) remove(namespace string) {
	e.mu.Lock()
	p := e.pools[namespace]
	delete(e.pools, namespace)
	delete(e.listers, namespace)
	e.mu.Unlock()
	if p != nil || e.flaws.has(removedTwice) {
		p.stop()
	}
}

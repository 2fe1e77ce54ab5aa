package watch

import (
	"context"
	"log/slog"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// A source is the typed client of one resource, whose lists are of type L.
type source[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// inform runs an informer until ctx ends, and raises changes after each event.
func inform[L runtime.Object](ctx context.Context, log *slog.Logger, kube kubernetes.Interface,
	from source[L], kind runtime.Object, selector string, changes *signal,
) cache.SharedIndexInformer {
	informer := cache.NewSharedIndexInformer(cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			o.LabelSelector = selector
			return from.List(ctx, o)
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			o.LabelSelector = selector
			return from.Watch(ctx, o)
		},
	}, kube), kind, 0, nil)

	// These two fail only on an informer that has been started.
	_ = informer.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) {
		if ctx.Err() == nil {
			log.WarnContext(ctx, "watch failed, and will be retried", "type", r.TypeDescription(), "error", err)
		}
	})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { changes.raise() },
		UpdateFunc: func(any, any) { changes.raise() },
		DeleteFunc: func(any) { changes.raise() },
	})
	go informer.RunWithContext(ctx)
	return informer
}

// synced waits for an informer's first list, and reports whether that came before
// ctx ended. It polls, as client-go v0.35 has no signal for it, but starts faster
// than cache.WaitForCacheSync, which would cost every new namespace 100 ms.
func synced(ctx context.Context, informer cache.SharedIndexInformer) bool {
	for pause := time.Millisecond; !informer.HasSynced(); pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func item[T runtime.Object](informer cache.SharedIndexInformer, namespace, name string) (T, bool) {
	object, _, _ := informer.GetStore().GetByKey(namespace + "/" + name) // a store in memory cannot fail
	found, ok := object.(T)
	return found, ok
}

func items[T runtime.Object](informer cache.SharedIndexInformer) []T {
	var all []T
	for _, object := range informer.GetStore().List() {
		all = append(all, object.(T))
	}
	return all
}

// A signal wakes everyone who waits for the next change. Its zero value is ready.
type signal struct {
	mu sync.Mutex
	c  chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.c == nil {
		s.c = make(chan struct{})
	}
	return s.c
}

func (s *signal) raise() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.c != nil {
		close(s.c)
		s.c = nil
	}
}

package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
)

// maxLate is how many namespaces one churn fault has in use at once.
const maxLate = 16

// lateness holds what is needed to blame a failure on a namespace's being late,
// and not on another fault or on a flaw that all namespaces share.
type lateness struct {
	mu       sync.Mutex
	faults   int
	calmFrom time.Time
	steady.Lateness
	// toRetry is a namespace that failed under another fault, and is kept to be tried after recovery.
	toRetry string
}

// disturb notes a fault, whose effects may last for a time after end is called.
func (l *lateness) disturb(recovery time.Duration) (end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.faults++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.faults, l.calmFrom = l.faults-1, time.Now().Add(recovery)
	}
}

func (r *runner) churn(ctx context.Context, f spec.Fault) error {
	count, began := f.NamespaceChurn.Count, time.Now()
	errs, slots := make([]error, count), make(chan struct{}, maxLate)
	var wg sync.WaitGroup
	for i := 0; i < count && ctx.Err() == nil; i++ {
		next := began.Add(f.Duration / time.Duration(count) * time.Duration(i+1))
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			errs[i] = r.lateNamespace(ctx, f, next)
		})
		sleep(ctx, time.Until(next))
	}
	wg.Wait()
	return cmp.Or(errs...)
}

// lateNamespace makes a namespace and tries the service in it. It deletes it
// then, but not before until.
func (r *runner) lateNamespace(ctx context.Context, f spec.Fault, until time.Time) error {
	ns, err := r.cluster.create(ctx, namespaces, r.cluster.newNamespace(f.NamespaceChurn))
	if err != nil {
		return err
	}
	name, keep := ns.GetName(), false
	if err = r.applyTemplate(ctx, name, f.NamespaceChurn.Template); err == nil {
		r.log.fired(f, 1, "creates namespace %s", name)
		keep = perNamespace(r.Experiment) && r.tryLate(ctx, name)
	}
	if !keep && sleep(ctx, time.Until(until)) {
		r.log.note(f.Name, "deletes namespace %s", name)
		r.cluster.remove(ctx, namespaces, ns) // the clean-up sees that it goes
	}
	return err
}

func (r *runner) applyTemplate(ctx context.Context, namespace string, template []*unstructured.Unstructured) error {
	for _, t := range template {
		at, object := r.cluster.fromTemplate(t, namespace)
		create := func() error {
			_, err := r.cluster.in(at).Create(ctx, object, metav1.CreateOptions{})
			return err
		}
		// A new namespace refuses pods until it has its service account.
		err := create()
		for end := time.Now().Add(steady.StartupTime); err != nil && time.Now().Before(end) && sleep(ctx, poll); {
			err = create()
		}
		if err != nil {
			return fmt.Errorf("creating %s: %w", at.describe(object.GetName()), err)
		}
	}
	return nil
}

// tryLate judges a late namespace, and reports whether it must be kept to try again.
func (r *runner) tryLate(ctx context.Context, namespace string) (keep bool) {
	began := time.Now()
	defer r.watch.include(namespace)()
	err := r.firstSuccess(ctx, namespace)
	if err == nil {
		err = r.probe(ctx, namespace, r.reusers(namespace, true))
	}
	l := &r.late
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case ctx.Err() != nil:
	case err == nil:
		r.log.pass(steady.LateNamespace, 1)
		r.log.pass(steady.ReusesPods, int64(len(r.reusers(namespace, true))))
	case l.faults > 0 || began.Before(l.calmFrom):
		r.log.note("run", "under another fault, %v", err)
		l.toRetry = cmp.Or(l.toRetry, namespace)
		return l.toRetry == namespace
	case errors.Is(err, errUnmeasured):
		r.log.doubt(steady.LateNamespace, "%v", err)
	default:
		r.log.note("run", "%v", err)
		l.Failed(true, err)
		if errors.As(err, new(steady.NotReusedError)) {
			r.log.fail(steady.ReusesPods, "%v", err)
		}
	}
	return false
}

func (r *runner) judgeLate(ctx context.Context) {
	l := &r.late
	if _, err := l.Check(); err == nil && l.toRetry != "" {
		r.tryLate(ctx, l.toRetry)
	}
	if blame, err := l.Check(); blame {
		r.log.fail(steady.LateNamespace, "%v", err)
	} else if err != nil {
		r.log.doubt(steady.LateNamespace, "%v", err)
	}
}

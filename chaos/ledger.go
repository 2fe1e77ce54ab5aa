package chaos

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/shakedown/shakedown/chaos/internal/endstate"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
)

// An author is who made a write.
type author int

const (
	// byCluster is its controllers, a fault, or Install.
	byCluster author = iota
	byWorkload
	byService
)

type authorKey struct{}

// A ledger is who has written what.
type ledger struct {
	origins map[types.UID]*origin
	// workload holds the steps that a run with no faults would have had.
	workload []contract.Step
	// times holds when each of them began, counted from the world's own beginning.
	times []time.Duration
	// inputs describes each write of the workload, with no name. given names what it has created.
	inputs []string
	given  []endstate.Name
	// serviceWriteCount counts the service's writes. deletions holds its deletions of protected objects.
	serviceWriteCount int
	deletions         []deletion
	// finalizers says that some object has had a finalizer, and finalized that a deletion has waited for a finalizer.
	finalizers, finalized bool
	// incomparable, if set, says why no run with no faults need end as this one does.
	incomparable string
	tampered     []tampering
	// meddled says that one of those was no pod's death, but a step that only a controller is given.
	meddled bool
	// hasInert says that there has been a CronJob or an autoscaler, on which nothing acts.
	hasInert bool
	// watched holds the resources that the service has asked to watch.
	watched []string
	// refusals counts, by its text, each error that the service has had since the last step.
	refusals map[string]int
	survey
	churn
}

// An origin is where an object came from.
type origin struct {
	author
	at time.Duration
	// first is the object as it was created. If the workload made it, ordinal is how many of its
	// kind the workload had made in that namespace before.
	first   kube.Object
	ordinal int
	// inWork says that a unit of work made it, and not Setup or Update.
	inWork bool
	// rewritten says that the workload has changed it since, and ownStatus that the service has written its status.
	rewritten, ownStatus bool
	// excused says that something has happened for which the service may fairly delete it.
	excused bool
}

// protected reports whether the service must answer for deleting the object now. To undo what
// has only just been done is no loss.
func (o *origin) protected(now time.Duration) bool { return !o.excused && now-o.at >= 5*time.Second }

type deletion struct {
	endstate.Name
	at time.Duration
}

func newLedger() ledger { return ledger{origins: map[types.UID]*origin{}, refusals: map[string]int{}} }

func nameOf(o kube.Object) endstate.Name {
	return endstate.Name{Kind: o.Kind, Namespace: o.GetNamespace(), Name: o.GetName()}
}

// isBookkeeping reports whether writes to a resource say nothing of what the service has done.
func isBookkeeping(plural string) bool { return plural == "events" || plural == "leases" }

// observe is told of each write that has changed something.
func (w *world) observe(c kube.Change) {
	if isBookkeeping(c.After.Resource.Resource) {
		return
	}
	who, lane := byCluster, "cluster"
	if c.Request != nil {
		who, _ = c.Request.Context().Value(authorKey{}).(author)
		lane = laneOf(c.Request.Context(), who)
	}
	verb := verbOf(c)
	if who != byCluster || verb == "deletes" && c.After.Requested && c.After.Kind != "Namespace" {
		w.run.Note(lane, "%s %v", verb, nameOf(c.After))
	}
	var trouble string
	w.locked(func() {
		w.recordWrite(c, who, verb)
		trouble = w.countWrite(c, who)
	})
	w.sawChange(c.After.Resource.Resource)
	w.checkSkipped(c, who)
	w.checkChurn(trouble)
}

func verbOf(c kube.Change) string {
	going := c.Type == watch.Deleted || c.After.GetDeletionTimestamp() != nil
	switch {
	case c.Type == watch.Added:
		return "creates"
	case going && c.Before.GetDeletionTimestamp() == nil:
		return "deletes"
	case c.Type == watch.Deleted:
		return "lets go of"
	case c.Request != nil && isStatus(c.Request):
		return "updates the status of"
	}
	return "updates"
}

// recordWrite needs the lock.
func (w *world) recordWrite(c kube.Change, who author, verb string) {
	name, now := nameOf(c.After), w.run.Now()
	o := w.origins[c.After.GetUID()]
	if o == nil {
		o = &origin{author: who, at: now, first: c.After}
		w.origins[c.After.GetUID()] = o
	}
	w.finalizers = w.finalizers || len(c.After.GetFinalizers()) > 0 && c.After.Requested
	w.finalized = w.finalized || verb == "deletes" && len(c.After.GetFinalizers()) > 0
	if _, inert := w.inertFeature(c.After); inert {
		w.hasInert = true
	}
	switch who {
	case byWorkload:
		if verb == "creates" {
			o.inWork, o.ordinal = c.Request.Context().Value(unitKey{}) != nil, w.countGiven(name)
			w.given = append(w.given, name)
		}
		o.rewritten = o.rewritten || verb != "creates"
		w.inputs = append(w.inputs, fmt.Sprint(verb, " ", name.Kind, " ", name.Namespace, " ", o.ordinal))
	case byService:
		w.serviceWriteCount++
		o.ownStatus = o.ownStatus || isStatus(c.Request)
		if verb == "deletes" && o.protected(now) {
			w.deletions = append(w.deletions, deletion{name, now})
		}
	case byCluster:
	}
}

func (l *ledger) countGiven(like endstate.Name) (n int) {
	for _, name := range l.given {
		if name.Kind == like.Kind && name.Namespace == like.Namespace {
			n++
		}
	}
	return n
}

// excuseAll lets the service delete whatever there is now.
func (w *world) excuseAll() {
	w.locked(func() {
		for _, o := range w.origins {
			o.excused = true
		}
	})
}

// declarative reports whether all that the service is asked for is in the cluster. It needs the lock.
func (w *world) declarative() bool { return len(w.inputs) > 0 && !w.called }

func (w *world) noteWatch(plural string) {
	w.locked(func() {
		if !slices.Contains(w.watched, plural) {
			w.watched = append(w.watched, plural)
		}
	})
}

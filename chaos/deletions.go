package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/internal/text/human"
)

// checkDeletions gives each deletion that is under way the rest of its Recovery, and reports
// whether all have then finished.
func (w *world) checkDeletions() bool {
	if !w.is(func() bool { return w.finalized }) {
		return true
	}
	for _, waiting := range w.heldObjects() {
		w.run.Sleep(max(0, w.Recovery-sinceDeletion(waiting)))
		held := w.heldObjects()
		i := slices.IndexFunc(held, func(o kube.Object) bool { return o.GetUID() == waiting.GetUID() })
		if i >= 0 {
			finalizers := strings.Join(held[i].GetFinalizers(), ", ")
			w.run.Blame(deletionsFinish, finalizers, "%s after it was deleted, %v is still held by %s",
				human.Duration(sinceDeletion(held[i]).Round(time.Second)), nameOf(held[i]), finalizers)
			return false
		}
	}
	w.run.Pass(deletionsFinish)
	return true
}

// heldObjects returns the objects that have been deleted, and wait for a finalizer.
func (w *world) heldObjects() []kube.Object {
	return slices.DeleteFunc(w.cluster.Objects(), func(o kube.Object) bool { return o.GetDeletionTimestamp() == nil || len(o.GetFinalizers()) == 0 })
}

func sinceDeletion(o kube.Object) time.Duration { return time.Since(o.GetDeletionTimestamp().Time) }

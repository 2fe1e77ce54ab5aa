package chaos

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/internal/steady"
)

// recover ends every fault, lets the service rest, and demands that it be as good as new.
func (w *world) recover() {
	w.heal()
	w.await(func() bool { return len(w.units) == 0 })
	if w.is(func() bool {
		return w.fired > 0 || w.slowed || slices.ContainsFunc(w.namespaces, func(ns *namespace) bool { return !ns.live })
	}) {
		w.run.Sleep(w.Recovery)
	}
	w.run.Sleep(max(0, w.untilRested()))
	w.checkWatches()
	for _, ns := range w.namespaces {
		if ns.live && ns.ready {
			w.exercise(ns)
		}
	}
	w.checkLate()
	w.run.Sleep(w.Recovery + w.pods.IdleTimeout)
	w.checkBounds()
	if w.pods.IdleTimeout > 0 {
		w.checkDrained()
	}
	w.checkOwn(false)
}

func (w *world) untilRested() (d time.Duration) {
	w.locked(func() { d = w.restless - w.run.Now() })
	return d
}

// exercise first asks as much at once as the pods that have served can take. A pod
// that is there and cannot be used has leaked. Then it calls again.
func (w *world) exercise(ns *namespace) {
	const most = 8
	pods := w.cluster.Pods()
	var idle int
	w.locked(func() { idle = w.reusable(ns, pods) })
	w.batch(ns, min(max(idle, 1), most))
	for calls := 0; calls == 0 || calls == 1 && w.is(func() bool { return len(w.served) == 0 && w.madePods }); calls++ {
		w.run.Sleep(steady.ReleaseTime)
		w.work(ns)
	}
	w.run.Sleep(steady.ReleaseTime)
}

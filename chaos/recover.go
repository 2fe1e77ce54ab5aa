package chaos

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/internal/results/steady"
)

// recover ends every fault, lets the service rest, and demands that it be as good as new.
// It returns how the cluster then stood, if that is to be compared with other runs.
func (w *world) recover() (end *ending) {
	w.enterPhase(nil)
	w.heal()
	if w.is(func() bool { return !w.Repairs && (w.meddled || len(w.tampered) > 0 && w.declarative()) }) {
		w.run.Note("service", "is started again, as for a resync")
		w.reboot()
	}
	w.await(func() bool { return len(w.units) == 0 })
	w.run.Sleep(w.restTime())
	w.run.Sleep(max(0, w.untilRested()))
	if w.run.stopped.Load() {
		return nil
	}
	w.checkWatches()
	if w.checkDeletions() && w.comparable() {
		end = w.ending()
		end.blame = w.run.Later()
	}
	if w.Work == nil && w.is(func() bool { return w.fired > 0 }) { // the other namespaces have their samples
		w.temporaryNamespace()
		w.run.Sleep(startupTime)
	}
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
	w.checkRest()
	w.checkOwn(false)
	return end
}

// restTime is how long the service gets once the faults have ended.
func (w *world) restTime() time.Duration {
	// A work queue doubles its delay up to this, so it may wait as long as it has been failing.
	const longestBackoff = 1000 * time.Second
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.fired > 0 && w.declarative():
		return w.Recovery + min(w.faultsEnd-w.faultsBegan, longestBackoff)
	case w.fired > 0 || w.slowed || w.finalized || slices.ContainsFunc(w.namespaces, func(ns *namespace) bool { return !ns.live }):
		return w.Recovery
	}
	return 0
}

func (w *world) untilRested() (d time.Duration) {
	w.locked(func() { d = w.busyUntil - w.run.Now() })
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
	if w.is(func() bool { return w.declarative() && len(w.served) == 0 && w.Pods == nil }) {
		return // a second call is there to find a leaked pod, and no pod is in use
	}
	for calls := 0; calls == 0 || calls == 1 && w.is(w.hidesPodUse); calls++ {
		w.run.Sleep(steady.ReleaseTime)
		w.work(ns)
	}
	w.run.Sleep(steady.ReleaseTime)
}

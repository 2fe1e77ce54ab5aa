package chaos

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shakedown/shakedown/contract"
)

// untilHealed is the length of a fault that lasts until it is healed.
const untilHealed = contract.Horizon

// faults is what is planned, and what has happened.
type faults struct {
	armed []*trap
	// fired counts the faults that may make work fail, and faultsEnd is when the last of them
	// ends. Creating and deleting namespaces does not count.
	fired     int
	faultsEnd time.Duration
	// faultsBegan is when the first fault began, and outageUntil when the API server is back.
	faultsBegan, outageUntil time.Duration
	quotas                   []string
	// endDelays is closed to end every delay.
	endDelays chan struct{}
}

// A trap is a fault that waits for the next call at its site.
type trap struct {
	contract.Step
	skip, times int
}

func (w *world) arm(s *contract.Step) {
	const most = 32
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.armed) < most {
		w.armed = append(w.armed, &trap{*s, skip.In(s.Args), times.In(s.Args)})
	}
}

// trigger is called wherever a fault of this kind could happen. It returns the
// step that wants one here and now, or nil.
func (w *world) trigger(op *contract.Op, at string) *contract.Step {
	if at != "" {
		w.run.Saw(op.Name + " " + at)
		w.sawCall(op.Name + " " + at)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.armed, func(t *trap) bool {
		return t.Op == op && (site.In(t.Args) == "" || site.In(t.Args) == at)
	})
	if i < 0 {
		return nil
	}
	t := w.armed[i]
	t.skip--
	if t.skip >= 0 {
		return nil
	}
	t.times--
	if t.times == 0 {
		w.armed = slices.Delete(w.armed, i, i+1)
	}
	return &t.Step
}

// fire records a fault that has begun, and how long it lasts.
func (w *world) fire(op *contract.Op, lasts time.Duration, format string, args ...any) {
	w.run.Fired(op, format, args...)
	w.locked(func() { w.countFault(lasts) })
}

func (w *world) countFault(lasts time.Duration) {
	w.fired++
	if w.fired == 1 {
		w.faultsBegan = w.run.Now()
	}
	w.faultsEnd = max(w.faultsEnd, w.run.Now()+lasts)
}

// quiet reports whether the service has had time to get over every fault. It
// needs the lock.
func (w *world) quiet() bool { return w.fired == 0 || w.run.Now() >= w.faultsEnd+w.Recovery }

// pause holds a reply back, and reports whether its caller is still there.
func (w *world) pause(ctx context.Context, d time.Duration) bool {
	var endDelays chan struct{}
	w.locked(func() {
		if w.endDelays == nil {
			w.endDelays = make(chan struct{})
		}
		endDelays = w.endDelays
	})
	select {
	case <-time.After(d):
	case <-endDelays:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (w *world) startDelay(pod *corev1.Pod) time.Duration {
	w.locked(func() { w.madePods = true })
	if w.trigger(opStuckPod, "") != nil {
		defer w.excuseAll()
		w.fire(opStuckPod, untilHealed, "pod %s never gets ready", pod.Name)
		return -1
	}
	if s := w.trigger(opSlowPod, ""); s != nil {
		defer w.excuseAll()
		w.fire(opSlowPod, delay.In(s.Args), "pod %s takes %v to start", pod.Name, delay.In(s.Args))
		return delay.In(s.Args)
	}
	return time.Second
}

// killPod prefers pods that have served work, since losing them matters more.
func (w *world) killPod(which int) {
	pods := w.cluster.Pods()
	if len(pods) == 0 {
		return
	}
	w.locked(func() {
		slices.Reverse(pods)
		slices.SortStableFunc(pods, w.servedFirst)
	})
	pod := pods[which%len(pods)]
	w.fire(opKillPod, 0, "pod %s/%s is killed", pod.Namespace, pod.Name)
	w.excuseAll()
	w.locked(func() {
		switch from := w.origins[pod.UID]; {
		case from == nil || from.author == byCluster:
		case from.author == byService && disposable(from.first, byService):
			w.tampered = append(w.tampered, tampering{Object: from.first})
		default: // nothing need bring it back
			w.incomparable = "a pod was killed that nothing need bring back"
		}
	})
	w.cluster.KillPod(pod)
}

func (w *world) setQuota(ns *namespace, pods int) {
	if ns != nil && ns.live {
		w.fire(opQuota, untilHealed, "%s gets a quota of %d pods", ns.name, pods)
		w.quotas = append(w.quotas, ns.name)
		w.excuseAll()
		w.cluster.SetPodQuota(ns.name, pods)
	}
}

func (w *world) lagWatch(plural string, d time.Duration) {
	if d > 0 && w.cluster.LagWatchesOf(plural, d) > 0 {
		w.fire(opLagWatch, d, "the watches of %s lag for %v", cmp.Or(plural, "everything"), d)
	}
}

// staleRestart has the service start again from an API server that is behind.
func (w *world) staleRestart(plural string, writes int, d time.Duration) {
	if d == 0 || !w.cluster.Rewind(plural, writes, d) {
		return
	}
	w.fire(opStaleRestart, d+startupTime, "the service is started again, and for %v sees %s as they were %d write(s) ago", d, plural, writes)
	w.reboot()
}

func (w *world) outage(d time.Duration) {
	w.fire(opOutage, d, "the API server is out of reach for %v", d)
	w.locked(func() { w.outageUntil = max(w.outageUntil, w.run.Now()+d) })
	w.cluster.DropWatches(false)
}

// heal ends every fault.
func (w *world) heal() {
	w.locked(func() {
		w.armed, w.faultsEnd = nil, min(w.faultsEnd, w.run.Now())
		w.slowUntil, w.outageUntil = min(w.slowUntil, w.run.Now()), 0
		if w.endDelays != nil {
			close(w.endDelays)
			w.endDelays = nil
		}
	})
	for _, name := range w.quotas {
		w.cluster.SetPodQuota(name, -1)
	}
	w.cluster.LagWatches(0)
	w.cluster.StartPods()
}

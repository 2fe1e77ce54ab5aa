package chaos

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/chaos/internal/endstate"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A controller is judged against runs of the same workload with no faults. One is enough to
// pass. A difference is a violation only if at least leastToBlame of them all agree on that point.
const (
	variants, leastToBlame = 6, 3
	// maxWorkload bounds the steps of a workload that is compared, and maxKept those remembered.
	maxWorkload, maxKept = 64, 256
)

// An ending is how a world came to rest.
type ending struct {
	endstate.State
	// inputs says what the workload wrote. Two endings can be compared only if that is the same.
	inputs   string
	workload []contract.Step
	// times holds when each step of the workload began, and then when the world came to rest.
	times     []time.Duration
	deletions []deletion
	// protected holds the objects that the service would have been blamed for deleting.
	protected []endstate.Name
	blame     func(inv *contract.Invariant, flaw, format string, args ...any)
}

// record adds a step to the workload.
func (w *world) record(s contract.Step) {
	w.locked(func() {
		if len(w.workload) == maxWorkload {
			w.incomparable = "its workload is too long"
		}
		if w.incomparable == "" {
			w.workload, w.times = append(w.workload, s), append(w.times, w.run.Now()-w.began)
		}
	})
}

func (w *world) ending() *ending {
	objects := w.cluster.Objects()
	w.mu.Lock()
	defer w.mu.Unlock()
	end := &ending{State: endstate.State{Given: slices.Clone(w.given)}, workload: slices.Clone(w.workload), deletions: slices.Clone(w.deletions)}
	end.times = append(slices.Clone(w.times), w.run.Now()-w.began)
	inputs := slices.Clone(w.inputs)
	for _, ns := range w.namespaces {
		inputs = append(inputs, fmt.Sprint(ns.name, ns.live))
	}
	slices.Sort(inputs)
	end.inputs = strings.Join(inputs, "\n")
	for _, d := range w.deletions {
		end.Deleted = append(end.Deleted, d.Name)
	}
	for _, o := range objects {
		from := w.origins[o.GetUID()]
		if from == nil {
			continue
		}
		kept := endstate.Object{Name: nameOf(o), UID: string(o.GetUID()), GenerateName: o.GetGenerateName(), OwnStatus: o.Custom || from.ownStatus}
		if o.Requested || o.Kind == "Namespace" {
			kept.JSON = o.JSON
		}
		end.Objects = append(end.Objects, kept)
		if from.author != byCluster && from.protected(w.run.Now()) {
			end.protected = append(end.protected, kept.Name)
		}
	}
	return end
}

// comparable reports whether the world should have ended as one with no faults does.
func (w *world) comparable() bool {
	objects := w.cluster.Objects()
	w.mu.Lock()
	defer w.mu.Unlock()
	// The service has not promised to undo an edit, nor to look after a kind that it does not watch.
	unpromised := func(t tampering) bool {
		i := slices.IndexFunc(objects, func(o kube.Object) bool { return nameOf(o) == nameOf(t.Object) })
		if t.mark != nil {
			return i >= 0 && bytes.Contains(objects[i].JSON, t.mark)
		}
		return i < 0 && !slices.Contains(w.watched, t.Resource.Resource)
	}
	if w.fired == 0 || !w.declarative() || !w.Repairs && slices.ContainsFunc(w.tampered, unpromised) {
		return false
	}
	if w.incomparable != "" {
		w.run.Unswept(notCompared, w.incomparable)
	}
	return w.incomparable == ""
}

const notCompared = "the end of a scenario could not be compared with a run with no faults, as %s"

// A difference is how an ending differs from all the runs with no faults that it was compared with.
type difference struct {
	runs       int
	diff, flaw string
	// lost holds the service's deletions of objects that those runs keep.
	lost []deletion
	// couldLose says that some object which they keep was there for the service to delete.
	couldLose bool
}

func (p *plan) compare(run contract.Run, got *ending) {
	d, whole := p.differ(run, got)
	if !whole {
		return
	}
	if d.runs == 0 {
		run.Unswept(notCompared, "none succeeded with the same writes by the workload")
		return
	}
	blame := got.blame
	if d.runs < leastToBlame {
		blame = func(inv *contract.Invariant, _, format string, args ...any) {
			run.Unconfirmed(inv, "too few runs with no faults succeeded with the same writes by the workload to tell whether this varies by itself: %s", fmt.Sprintf(format, args...))
			run.Unswept(notCompared, "too few succeeded with the same writes by the workload")
		}
	}
	if strings.Contains(d.flaw, "different") {
		d.diff += "\n(if a field is meant to show what has happened, list it in Ignore, as Kind.path)"
	}
	if d.diff != "" {
		blame(converges, d.flaw, "the cluster is not as it is after %s with no faults:\n%s", human.Quantity(int64(d.runs), "run"), d.diff)
	} else {
		run.Pass(converges)
	}
	if len(d.lost) > 0 {
		blame(spares, d.lost[0].Kind, "at %s it deleted %v, which lives on in a run with no faults", human.Duration(d.lost[0].at), d.lost[0].Name)
	} else if d.couldLose {
		run.Pass(spares)
	}
}

// differ compares an ending with more runs until it finds no difference, and reports whether
// there was time to play them.
func (p *plan) differ(run contract.Run, got *ending) (d difference, whole bool) {
	key := fmt.Sprint(got.workload)
	if p.references == nil || len(p.references) == maxKept {
		p.references = map[string][]*ending{}
	}
	var want []endstate.State
	matches := func(end *ending) bool {
		want = append(want, end.State)
		c := endstate.Compare(got.State, want, p.Ignore)
		d.runs, d.couldLose = len(want), slices.ContainsFunc(got.protected, c.Lives)
		d.diff, d.flaw = c.Diff()
		d.lost = slices.DeleteFunc(slices.Clone(got.deletions), func(gone deletion) bool { return !c.Lives(gone.Name) })
		return d.diff == "" && len(d.lost) == 0
	}
	for variant := range variants {
		if variant == len(p.references[key]) {
			end, whole := p.reference(run, variant, func(w *world) bool { return w.takeSteps(got.workload, variant) })
			if !whole {
				return d, false
			}
			p.references[key] = append(p.references[key], end)
		}
		switch end := p.references[key][variant]; {
		case end != nil && end.inputs == got.inputs:
			if matches(end) {
				return d, true
			}
		case variant > 0 && want == nil: // the faults have changed what the workload did
			return d, true
		}
	}
	// What a controller does by the clock, as when it expires an object, needs a run of the same age.
	end, whole := p.reference(run, variants, func(w *world) bool { return w.keepTimes(got) })
	if whole && end != nil && end.inputs == got.inputs {
		matches(end)
	}
	return d, whole
}

// reference has play bring a world to rest with no faults, and reports whether there was
// time to. The ending is nil if anything went wrong.
func (p *plan) reference(run contract.Run, variant int, play func(*world) bool) (end *ending, whole bool) {
	hidden := &worldRun{Run: run, hidden: true}
	run.Sleep(time.Duration(variant) * (7*time.Minute + 13*time.Second))
	p.inWorld(hidden, variant, func(w *world) {
		if play(w) && w.checkDeletions() {
			end = w.ending()
		}
	})
	if hidden.failed.Load() {
		end = nil
	}
	return end, hasWorkLeft(run)
}

// takeSteps plays a workload at the variant's own times. Every other variant makes no pause.
func (w *world) takeSteps(workload []contract.Step, variant int) bool {
	// A controller that is slow to start sees only what is last asked of it, and that is right too.
	late := variant == variants-1 && slices.ContainsFunc(workload, func(s contract.Step) bool { return slices.Contains(changes, s.Op) })
	if late {
		ns := w.prepare()
		if ns == nil {
			return false
		}
		w.locked(func() { w.countFault(untilHealed) })
		w.setUp(ns)
	} else if !w.begin() {
		return false
	}
	for _, s := range workload {
		w.do(&s)
		if variant%2 == 0 {
			w.run.Sleep(startupTime)
		} else if s.Op == opStartWork { // its writes must come before the next step's
			w.run.Sleep(firstNap)
		}
	}
	if late {
		w.launch(0)
	}
	w.await(func() bool { return len(w.units) == 0 })
	w.run.Sleep(w.Recovery + time.Duration(variant)*w.Recovery*10/27)
	return true
}

// keepTimes plays the workload of another world at the times that it had there.
func (w *world) keepTimes(of *ending) bool {
	if !w.begin() {
		return false
	}
	for i, at := range of.times {
		w.run.Sleep(max(0, w.began+at-w.run.Now()))
		if i < len(of.workload) {
			w.do(&of.workload[i])
			w.run.Settle()
		}
	}
	return w.await(func() bool { return len(w.units) == 0 })
}

// hasWorkLeft relies on the fact that a run which is out of work sleeps no more.
func hasWorkLeft(run contract.Run) bool {
	before := run.Now()
	run.Sleep(time.Second)
	return run.Now() > before
}

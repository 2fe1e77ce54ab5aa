package chaos

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/shakedown/shakedown/chaos/internal/apiroute"
	"github.com/shakedown/shakedown/chaos/internal/endstate"
	"github.com/shakedown/shakedown/chaos/kube"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A service is in a hot loop if, within a minute and with no new input, it makes this many
// changes to one object, or this many requests to write or to read at one path.
const hotChanges, hotWrites, hotReads = 100, 500, 5000

// churn is how often the service has done the same thing.
type churn struct {
	since    time.Duration
	changes  map[endstate.Name]int
	requests map[string]int
	// recorded, while it is not nil, gets all that the service writes.
	recorded map[endstate.Name][]kube.Change
}

// resetChurn starts the counts again, as the service has new input. It needs the lock.
func (w *world) resetChurn() {
	w.since, w.changes, w.requests = w.run.Now(), map[endstate.Name]int{}, map[string]int{}
}

// countWrite and countRequest say what is wrong, if anything. They need the lock.

func (w *world) countWrite(c kube.Change, who author) (trouble string) {
	if who == byWorkload || w.changes == nil || w.run.Now()-w.since > time.Minute {
		w.resetChurn()
	}
	if who != byService {
		clear(w.changes)
		return ""
	}
	name := nameOf(c.After)
	if w.recorded != nil {
		w.recorded[name] = append(w.recorded[name], c)
	}
	w.changes[name]++
	if w.changes[name] < hotChanges || w.mayChurn() {
		return ""
	}
	return fmt.Sprintf("it has written %v %d times in %s, with nothing else changing%s",
		name, hotChanges, human.Duration(w.run.Now()-w.since), w.lastChange(c))
}

// countRequest also reports whether to slow the request down.
func (w *world) countRequest(req *http.Request, r apiroute.Route) (trouble string, throttle bool) {
	if w.requests == nil || w.run.Now()-w.since > time.Minute {
		w.resetChurn()
	}
	key, limit := r.Verb+" "+req.URL.Path, hotReads
	if isWrite(r) {
		limit = hotWrites
	}
	w.requests[key]++
	if w.requests[key] < limit || w.mayChurn() {
		return "", w.mayBeStale() && !w.called && w.requests[key] > limit/25
	}
	return fmt.Sprintf("it has asked to %s %d times in %s, with nothing new to answer", key, limit, human.Duration(w.run.Now()-w.since)), false
}

// mayBeStale reports whether the service's view may still be out of date. A controller that creates a
// child for an owner which has gone then loops with the garbage collector, through no fault of its own.
func (w *world) mayBeStale() bool { return w.fired > 0 && w.run.Now() < w.faultsEnd+time.Minute }

func (w *world) mayChurn() bool { return w.called && len(w.units) > 0 || w.mayBeStale() && !w.called }

// checkChurn ends a scenario with a hot loop, which would take all the time there is.
func (w *world) checkChurn(trouble string) {
	if trouble == "" {
		return
	}
	w.run.Blame(comesToRest, "a hot loop", "%s", trouble)
	if !w.run.silent() && w.is(func() bool { return w.fired == 0 && len(w.workload) == 0 }) {
		w.run.Doubt("it loops from the start, so nothing else can be judged")
	}
	w.halt()
}

func (w *world) lastChange(c kube.Change) string {
	if c.Type != watch.Modified {
		return ""
	}
	if paths := w.changedBy(c); len(paths) > 0 {
		return "; it changes " + strings.Join(paths[:min(len(paths), 5)], ", ")
	}
	return "; it changes only a time, or what is ignored"
}

func (w *world) changedBy(c kube.Change) []string {
	version := func(o kube.Object) endstate.Object {
		return endstate.Object{Name: nameOf(o), JSON: o.JSON, OwnStatus: true}
	}
	return endstate.Changes(version(c.Before), version(c.After), w.Ignore)
}

// serviceWrites returns what the service writes while f runs.
func (w *world) serviceWrites(f func()) map[endstate.Name][]kube.Change {
	written := map[endstate.Name][]kube.Change{}
	w.locked(func() { w.recorded = written })
	f()
	w.locked(func() { w.recorded = nil })
	return written
}

func sortedNames(written map[endstate.Name][]kube.Change) []endstate.Name {
	return slices.SortedFunc(maps.Keys(written), func(a, b endstate.Name) int { return strings.Compare(a.String(), b.String()) })
}

// checkRest watches a service that has long had nothing to do. It may keep up a heartbeat, which
// changes only a time. A service that makes new objects on a schedule may need to rewrite others
// because of them, so it is neither blamed nor passed.
func (w *world) checkRest() {
	const heartbeat, tooOften = 10 * time.Second, 3
	if w.is(func() bool { return w.serviceWriteCount == 0 }) {
		return
	}
	window := max(w.Recovery, 3*time.Minute)
	written := w.serviceWrites(func() { w.run.Sleep(window) })
	names := sortedNames(written)
	scheduled := slices.ContainsFunc(names, func(name endstate.Name) bool {
		return written[name][0].Type == watch.Added && len(written[name]) < tooOften
	})
	if scheduled {
		return
	}
	for _, name := range names {
		changes := written[name]
		beats := len(changes) <= int(window/heartbeat)+1 &&
			!slices.ContainsFunc(changes, func(c kube.Change) bool { return c.Type != watch.Modified || len(w.changedBy(c)) > 0 })
		if len(changes) >= tooOften && !beats {
			w.run.Blame(comesToRest, name.Kind, "with nothing asked of it for %v, it wrote %v %d times%s\n(if a field is meant to go on changing, list it in Ignore)",
				window, name, len(changes), w.lastChange(changes[len(changes)-1]))
			return
		}
	}
	w.run.Pass(comesToRest)
}

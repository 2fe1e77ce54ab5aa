package run

import (
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
)

// A run shows that it is alive in two ways, neither of which needs a permission in
// the cluster. On its own machine it locks a file, which its death unlocks. For
// all others, what it makes says by when it will have been removed.
const untilAnnotation = "shakedown-until"

// markPath takes the value of a label, which has no separator in it.
func markPath(run string) string { return filepath.Join(os.TempDir(), "shakedown-run-"+run) }

// announce marks the run as alive until leave is called. If something may be left,
// the mark stays, to show a clean-up that the run has ended.
func (c *cluster) announce() (leave func(clean bool)) {
	if len(c.places()) == 0 {
		return func(bool) {}
	}
	mark, err := os.OpenFile(markPath(c.run), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return func(bool) {} // clean-ups will go by the annotation
	}
	leave = func(clean bool) {
		_ = mark.Close()
		if clean {
			_ = os.Remove(mark.Name())
		}
	}
	if lock(mark) != nil {
		leave(true) // unlocked, it would say that the run has ended
		return func(bool) {}
	}
	return leave
}

// lifetime is a generous guess at how long a run goes on after it makes something.
func lifetime(e *spec.Experiment, cleanupTimeout time.Duration) time.Duration {
	var faults, idle time.Duration
	for _, f := range e.Faults {
		end := f.At + f.Duration
		if f.NamespaceChurn != nil {
			// Each batch of namespaces may wait for its template, and then for the service.
			batches := time.Duration(f.NamespaceChurn.Count/maxLate + 1)
			end += batches * (steady.StartupTime + max(steady.StartupTime, e.Recovery) + 3*e.Workload.Timeout)
		}
		faults = max(faults, end)
	}
	for _, p := range e.Invariants.Pods {
		idle = max(idle, p.IdleTimeout)
	}
	probes := time.Duration(len(e.Namespaces)+1) * 3 * (e.Workload.Timeout + steady.ReleaseTime)
	return faults + e.Steady + 3*max(steady.StartupTime, e.Recovery) + probes + idle + 2*cleanupTimeout
}

func (c *cluster) stamp(o *unstructured.Unstructured) {
	annotations := o.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[untilAnnotation] = time.Now().Add(c.lifetime).UTC().Format(time.RFC3339)
	o.SetAnnotations(annotations)
}

// whyAlive says why the run that made o may still be going, or returns "".
func whyAlive(o *unstructured.Unstructured) string {
	run := o.GetLabels()[runLabel]
	if held, known := isLocked(markPath(run)); held {
		return "its run " + run + " is still going on this machine: interrupt that, and it cleans up"
	} else if known {
		return ""
	}
	until, err := time.Parse(time.RFC3339, o.GetAnnotations()[untilAnnotation])
	if err != nil || time.Now().After(until) {
		return ""
	}
	return "its run may be going elsewhere until " + until.Format(time.RFC3339) + ": if you know that it has ended, add --ended " + run
}

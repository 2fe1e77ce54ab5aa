package run

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/report"
)

// A window counts the requests that are sent in one fault's own time. Over the
// whole run, the calm around a short fault would hide even a total outage.
type window struct {
	*tally
	until time.Time
	// ordered counts those that were told to panic. They are not in the tally,
	// where they would only measure the fault's share.
	ordered int
}

// openWindow begins f's time, or begins it anew.
func (w *workload) openWindow(f spec.Fault, until time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.windows[f.Name] = &window{tally: newTally(w.r.Invariants.Latency), until: until}
}

// windowTallies returns those in which a request that is sent now counts.
func (w *workload) windowTallies(ordered bool) (open []*tally) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, win := range w.windows {
		switch {
		case !time.Now().Before(win.until):
		case ordered:
			win.ordered++
		default:
			open = append(open, win.tally)
		}
	}
	return open
}

// judgeFaults applies the bounds to the time of each fault that acted. No load may be running.
func (r *runner) judgeFaults() {
	for _, f := range r.Faults {
		win := r.work.windows[f.Name]
		if win == nil || !r.log.hasFired(f) {
			continue
		}
		part := "during " + f.Name
		r.log.show(win.stretch(part))
		if win.sent > 0 || win.ordered == 0 {
			r.judgeRequests(spec.Always, part, win.tally)
		}
	}
}

// chart draws how the requests of each second fared.
func (w *workload) chart(ctx context.Context) {
	for sleep(ctx, sampleEvery) {
		w.mu.Lock()
		t := w.second
		w.second = newTally(nil)
		w.mu.Unlock()
		if t.sent > 0 {
			w.r.log.measure(failedGauge, 100*float64(t.failed)/float64(t.sent), 0)
		}
		if t.timed > 0 {
			w.r.log.measure(slowestGauge, float64(t.slowest.Microseconds())/1000, 0)
		}
	}
}

const (
	failedGauge  = "failed requests of each second, in %"
	slowestGauge = "slowest request of each second, in ms"
)

func (t *tally) stretch(name string) report.Stretch {
	quantile := func(share float64) time.Duration { return min(t.times.nth(atLeast(share, t.timed)), t.slowest) }
	return report.Stretch{Name: name, Sent: t.sent, Failed: t.failed, Median: quantile(0.5), P99: quantile(0.99), Slowest: t.slowest}
}

// A histogram counts times by class. Each class ends 2% above the one before.
type histogram map[int]int64

const classRatio = 1.02

func (h histogram) add(took time.Duration) {
	h[int(math.Ceil(math.Log(float64(max(took, 1)))/math.Log(classRatio)))]++
}

// nth returns the end of the class that has the nth shortest time, or 0 if there is none.
func (h histogram) nth(n int64) time.Duration {
	for _, class := range slices.Sorted(maps.Keys(h)) {
		n -= h[class]
		if n <= 0 {
			return time.Duration(math.Pow(classRatio, float64(class)))
		}
	}
	return 0
}

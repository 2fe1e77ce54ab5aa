package run

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results/steady"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/report"
)

const (
	maxEvents = 200
	maxGauges = 24
	maxPoints = 512
)

// A journal collects the verdicts and the story of a run, in bounded memory. All
// text passes through it, and loses its secrets on the way.
type journal struct {
	e     *spec.Experiment
	opts  Options
	scrub *strings.Replacer
	began time.Time
	// unmet says, by invariant, why it may have had no check.
	unmet map[string]string

	saving    sync.Mutex
	mu        sync.Mutex
	rows      []report.Result
	faults    []report.Fault
	events    []report.Event
	gauges    []report.Gauge
	stretches []report.Stretch
	steps     int64
}

func newJournal(e *spec.Experiment, opts Options) *journal {
	opts.Progress = cmp.Or(opts.Progress, io.Discard)
	j := &journal{e: e, opts: opts, scrub: scrubber(e), began: time.Now(), unmet: map[string]string{}}
	for _, inv := range invariants(e) {
		j.unmet[inv.Name] = inv.Unmet
		j.rows = append(j.rows, report.Result{
			Target: e.Name, Invariant: inv.Name, Guarantee: inv.Guarantee, Waiver: e.Invariants.Waive[inv.Name],
		})
	}
	for _, f := range e.Faults {
		planned := 1
		if f.PodKill != nil {
			planned = f.PodKill.Count
		} else if f.NamespaceChurn != nil {
			planned = f.NamespaceChurn.Count
		}
		j.faults = append(j.faults, report.Fault{Name: f.Name, Planned: int64(planned)})
	}
	return j
}

func (j *journal) now() time.Duration { return time.Since(j.began).Round(time.Millisecond) }

func (j *journal) text(format string, args ...any) string {
	return j.scrub.Replace(fmt.Sprintf(format, args...))
}

func (j *journal) note(lane, format string, args ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.add(report.Event{Lane: lane, Text: j.text(format, args...)})
}

// add needs the lock. It keeps the first events and the latest.
func (j *journal) add(e report.Event) {
	e.At = j.now()
	j.events = append(j.events, e)
	if len(j.events) > maxEvents {
		const middle = maxEvents / 2
		j.events[middle+1].Omitted = j.events[middle].Omitted + 1
		j.events = slices.Delete(j.events, middle, middle+1)
	}
	_, _ = fmt.Fprintf(j.opts.Progress, "%7.1fs  %s: %s\n", e.At.Seconds(), e.Lane, e.Text)
}

// fired counts n occurrences of a fault, and adds the first few to the timeline.
func (j *journal) fired(f spec.Fault, n int, format string, args ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	count := &j.faults[slices.IndexFunc(j.faults, func(c report.Fault) bool { return c.Name == f.Name })]
	if count.Fired < max(count.Planned, 3) {
		j.add(report.Event{Lane: f.Name, Text: j.text(format, args...), Fault: true})
	}
	count.Fired += int64(n)
}

func (j *journal) hasFired(f spec.Fault) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.ContainsFunc(j.faults, func(c report.Fault) bool { return c.Name == f.Name && c.Fired > 0 })
}

func (j *journal) show(s report.Stretch) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stretches = append(j.stretches, s)
}

func (j *journal) sent() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.steps++
}

func (j *journal) measure(name string, value, bound float64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	i := slices.IndexFunc(j.gauges, func(g report.Gauge) bool { return g.Name == name })
	if i < 0 {
		i = len(j.gauges)
		if i >= maxGauges && name != failedGauge && name != slowestGauge {
			return
		}
		j.gauges = append(j.gauges, report.Gauge{Name: name})
	}
	points := j.gauges[i].Points
	if n := len(points); n > 0 && points[n-1].Value == value && points[n-1].Bound == bound {
		return
	}
	if len(points) == maxPoints {
		for k := range maxPoints / 2 {
			// The higher of each two, so that a long run's chart keeps a short outage.
			first, second := points[2*k], points[2*k+1]
			if second.Value > first.Value {
				first.Value, first.Bound = second.Value, second.Bound
			}
			points[k] = first
		}
		points = points[:maxPoints/2]
	}
	j.gauges[i].Points = append(points, report.Point{At: j.now(), Value: value, Bound: bound})
}

// update changes the row of an invariant, if that applies to the experiment.
func (j *journal) update(inv contract.Invariant, change func(*report.Result)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if i := slices.IndexFunc(j.rows, func(r report.Result) bool { return r.Invariant == inv.Name }); i >= 0 {
		change(&j.rows[i])
	}
}

func (j *journal) pass(inv contract.Invariant, checks int64) {
	j.update(inv, func(row *report.Result) { row.Checks += checks })
}

// fail keeps the first violation, with the story up to it.
func (j *journal) fail(inv contract.Invariant, format string, args ...any) {
	j.update(inv, func(row *report.Result) {
		row.Checks++
		if row.Violation != nil {
			return
		}
		row.Violation = &report.Violation{
			Config: j.e.Path, Message: j.text(format, args...), At: j.now(), FoundAfter: j.now(),
			Timeline: slices.Clone(j.events), Gauges: j.cloneGauges(),
		}
		for _, f := range j.e.Faults {
			row.Violation.Steps = append(row.Violation.Steps,
				fmt.Sprintf("%s after the steady state: %s for %s", human.Duration(f.At), f.Name, human.Duration(f.Duration)))
		}
		headline, _, _ := strings.Cut(row.Violation.Message, "\n")
		j.add(report.Event{Lane: "run", Text: inv.Name + " is broken: " + headline})
	})
}

// doubt says why an invariant cannot be called held. It keeps the first few reasons.
func (j *journal) doubt(inv contract.Invariant, format string, args ...any) {
	j.update(inv, func(row *report.Result) {
		if why := j.text(format, args...); !strings.Contains(row.Reason, why) && strings.Count(row.Reason, "\n") < 8 {
			row.Reason = strings.TrimPrefix(row.Reason+"\n"+why, "\n")
			j.add(report.Event{Lane: "run", Text: inv.Name + " is in doubt: " + why})
		}
	})
}

// cutShort doubts all that needed the whole run.
func (j *journal) cutShort(why string) {
	j.note("run", "stops early: %s", why)
	j.mu.Lock()
	defer j.mu.Unlock()
	for i, row := range j.rows {
		if row.Invariant != steady.CleanedUp.Name && (row.Invariant != steady.State.Name || row.Checks == 0) {
			j.rows[i].Reason = strings.TrimPrefix(row.Reason+"\n"+j.scrub.Replace(why), "\n")
		}
	}
}

func (j *journal) cloneGauges() []report.Gauge {
	gauges := slices.Clone(j.gauges)
	for i := range gauges {
		points := slices.Clone(gauges[i].Points)
		// Each lasts until now, so that the charts end together.
		if last := points[len(points)-1]; last.At < j.now() {
			last.At = j.now()
			points = append(points, last)
		}
		gauges[i].Points = points
	}
	return gauges
}

func (j *journal) snapshot(running bool) *report.Report {
	j.mu.Lock()
	defer j.mu.Unlock()
	rep := &report.Report{Schema: report.Schema, Partial: running, Targets: []report.Target{{
		Name: j.e.Name, Contract: "service", Search: "chaos", Scenarios: 1, Steps: j.steps, Elapsed: j.now(),
		Faults: slices.Clone(j.faults), Stretches: slices.Clone(j.stretches), Timeline: slices.Clone(j.events), Gauges: j.cloneGauges(),
	}}}
	for _, row := range j.rows {
		switch {
		case row.Violation != nil && row.Waiver != "":
			row.Verdict, row.Reason = contract.Waived, ""
		case row.Violation != nil:
			row.Verdict, row.Reason = contract.Violated, ""
		case row.Reason != "" || running:
			row.Verdict, row.Reason = contract.Inconclusive, cmp.Or(row.Reason, "the run had not ended")
		case row.Checks == 0:
			row.Verdict, row.Reason = contract.NotExercised, j.unmet[row.Invariant]
		default:
			row.Verdict = contract.Held
		}
		rep.Results = append(rep.Results, row)
	}
	return rep
}

func (j *journal) save() {
	if j.opts.Save != nil {
		j.saving.Lock()
		defer j.saving.Unlock()
		j.opts.Save(j.snapshot(true))
	}
}

func (j *journal) finish(interrupted bool) *report.Report {
	rep := j.snapshot(false)
	rep.Partial = interrupted
	if j.opts.Save != nil {
		j.opts.Save(rep)
	}
	return rep
}

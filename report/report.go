// Package report holds the results of a search as a value, and writes them for
// people and for programs.
package report

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/results"
)

// Schema is the version of the JSON form of a [Report].
const Schema = 1

// A Report says what was checked, how hard, and what broke.
type Report struct {
	Schema int `json:"schema"`
	// Partial says that the search had not ended when this was written.
	Partial bool  `json:"partial,omitempty"`
	Seed    int64 `json:"seed"`
	// Budget is the time allowed, or 0 for the fixed amount of work.
	Budget time.Duration `json:"budgetNs,omitempty"`
	// Commit is the one checked out, and Dirty says that tracked files differed from it.
	Commit    string    `json:"commit,omitempty"`
	Dirty     bool      `json:"dirty,omitempty"`
	GoVersion string    `json:"goVersion,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	// Shards is set if the search was divided among machines.
	Shards *Shards `json:"shards,omitempty"`
	// Modules are those linked into the tests.
	Modules []Module `json:"modules,omitempty"`
	// Warnings say what a reader should know before trusting the verdicts.
	Warnings []string `json:"warnings,omitempty"`
	Targets  []Target `json:"targets"`
	Results  []Result `json:"results"`
	// Comparison is set if the search was given a baseline.
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Shards says which parts of a divided search a report holds.
type Shards struct {
	// Indexes count from 0, and are in order. Only a merged report has several.
	Indexes []int `json:"indexes"`
	Count   int   `json:"count"`
}

// A Module is a Go module that was linked into the tests.
type Module struct {
	Path string `json:"path"`
	// Version is the one tested, after any replacement. A directory stands for itself.
	Version string `json:"version"`
	// Shipped is the version that the product is built with, if that is another.
	Shipped string `json:"shipped,omitempty"`
}

// A Comparison says what changed since a baseline.
type Comparison struct {
	// Commit and Started are the baseline's.
	Commit  string    `json:"commit,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Changes are in the order of the kinds below.
	Changes []Change `json:"changes,omitempty"`
	Diffs   []Diff   `json:"diffs,omitempty"`
}

// A ChangeKind says what became of an invariant or a target.
type ChangeKind string

// The kinds of change, the most pressing first.
const (
	// NewViolation is violated now, and was not in the baseline.
	NewViolation ChangeKind = "new"
	// StillFailing is violated in both.
	StillFailing ChangeKind = "still-failing"
	// Vanished is a target of the baseline that was not run.
	Vanished ChangeKind = "vanished"
	// NoLongerExercised was judged in the baseline and is not now, or was broken
	// there by a scenario that has not been replayed.
	NoLongerExercised ChangeKind = "no-longer-exercised"
	// Fixed was broken in the baseline by a scenario that has been replayed and passes.
	Fixed ChangeKind = "fixed"
)

// A Change is what became of one invariant, or with no Invariant, of a whole target.
type Change struct {
	Kind      ChangeKind `json:"kind"`
	Target    string     `json:"target"`
	Package   string     `json:"package"`
	Test      string     `json:"test"`
	Invariant string     `json:"invariant,omitempty"`
	// Detail gives the evidence, in a sentence.
	Detail string `json:"detail,omitempty"`
}

// A Diff shows how a target's settings or waivers differ from the baseline's.
type Diff struct {
	Target  string `json:"target"`
	Package string `json:"package"`
	Test    string `json:"test"`
	// Of is "settings" or "waivers".
	Of string `json:"of"`
	// Text has lines that start with - for the baseline and + for this report.
	Text string `json:"text"`
}

// A Target says how hard one target was searched.
type Target struct {
	Name string `json:"name"`
	// Contract is "go-fuzz" for an ordinary fuzz test, which has inputs for scenarios.
	Contract string `json:"contract"`
	// Package is the import path, and Test the full name of the test that holds it.
	Package string `json:"package"`
	Test    string `json:"test"`
	// Search is how scenarios were chosen: "props", "fuzz" or "chaos".
	Search string `json:"search"`
	// Settings are the fields that the target declares, such as its policy and its
	// pinned configurations, by name and in words. Those left at zero are left out.
	Settings map[string]string `json:"settings,omitempty"`
	// Scenarios counts those that were judged, Refused those whose configuration
	// the target turned down, and Discarded those that could not be followed.
	Scenarios int64 `json:"scenarios"`
	Refused   int64 `json:"refused"`
	Discarded int64 `json:"discarded"`
	Steps     int64 `json:"steps"`
	// Simulated is the virtual time of the longest scenario.
	Simulated time.Duration `json:"simulatedNs"`
	Elapsed   time.Duration `json:"elapsedNs"`
	// Stock, if set, says why it was searched on Go's own runtime, with no scheduler.
	Stock string `json:"stock,omitempty"`
	// Mended holds the saved scenarios of accepted bugs that now pass.
	Mended []string `json:"mended,omitempty"`
	// Hint, if set, has declarations with which some of its violations go.
	Hint *Hint `json:"hint,omitempty"`
	// Error says why the target could not be run.
	Error string `json:"error,omitempty"`
	// Faults lists each kind that was planned at least once.
	Faults []Fault `json:"faults,omitempty"`
	// Stretches say how requests fared in each part of a cluster run.
	Stretches []Stretch `json:"stretches,omitempty"`
	// Timeline and Gauges are those of a cluster run, or of a scenario that was replayed alone.
	Timeline []Event `json:"timeline,omitempty"`
	Gauges   []Gauge `json:"gauges,omitempty"`
}

// A Fault counts the steps that planned one kind of fault, and the times that it
// really happened. One step may fire several times, or never.
type Fault struct {
	Name    string `json:"name"`
	Planned int64  `json:"planned"`
	Fired   int64  `json:"fired"`
}

// A Stretch holds what was measured of the requests that were sent in one part of a run.
type Stretch struct {
	// Name is such as "before the faults" or "during kills".
	Name   string `json:"name"`
	Sent   int64  `json:"sent"`
	Failed int64  `json:"failed"`
	// The times are of requests that succeeded or timed out, and are 0 if none did.
	// Median and P99 may be up to 2% too high.
	Median  time.Duration `json:"medianNs,omitempty"`
	P99     time.Duration `json:"p99Ns,omitempty"`
	Slowest time.Duration `json:"slowestNs,omitempty"`
}

// A Gauge is a quantity over the time of one scenario.
type Gauge struct {
	Name   string  `json:"name"`
	Points []Point `json:"points"`
}

// A Point is the value of a [Gauge] from a time on, and its bound then, if any.
type Point struct {
	At    time.Duration `json:"atNs"`
	Value float64       `json:"value"`
	Bound float64       `json:"bound,omitempty"`
}

// A Result is the verdict on one invariant of one target.
type Result struct {
	Target    string           `json:"target"`
	Package   string           `json:"package"`
	Test      string           `json:"test"`
	Invariant string           `json:"invariant"`
	Guarantee string           `json:"guarantee"`
	Verdict   contract.Verdict `json:"verdict"`
	// Checks counts the times that it could have failed.
	Checks int64 `json:"checks"`
	// Waiver is the target's reason, whether or not it was needed.
	Waiver string `json:"waiver,omitempty"`
	// Reason says why it was not judged, or for how long a run it held.
	Reason string `json:"reason,omitempty"`
	// Scenario is the path of the saved scenario: from the package's directory
	// in a test, and from the working directory in the command's report.
	Scenario  string     `json:"scenario,omitempty"`
	Violation *Violation `json:"violation,omitempty"`
	// Others are bugs of other causes that break it too. They have no Others of their own.
	Others []Result `json:"others,omitempty"`
	// Passed identifies the scenarios that once broke the invariant, and that
	// were replayed in this search and no longer do.
	Passed []string `json:"passed,omitempty"`
}

// A Violation is the smallest scenario found that breaks an invariant.
type Violation struct {
	Scenario corpus.Scenario `json:"scenario"`
	// Config and Steps are the scenario in words.
	Config string   `json:"config"`
	Steps  []string `json:"steps"`
	// Input takes their place for an ordinary fuzz test: the values in Go's file,
	// or the name of a seed.
	Input string `json:"input,omitempty"`
	// Message says what happened, At that virtual time, and what was wanted.
	Message string        `json:"message"`
	At      time.Duration `json:"atNs"`
	// Also holds the other invariants that the same bug breaks. In each of their
	// violations, Follows names this one's.
	Also     []Echo  `json:"also,omitempty"`
	Follows  string  `json:"follows,omitempty"`
	Timeline []Event `json:"timeline,omitempty"`
	// Schedule tells, line by line, what goroutines did around each forced switch.
	Schedule []Event `json:"schedule,omitempty"`
	Gauges   []Gauge `json:"gauges,omitempty"`
	Stacks   string  `json:"stacks,omitempty"`
	// Reproduced is how many of Replays broke the invariant again.
	Reproduced int `json:"reproduced"`
	Replays    int `json:"replays"`
	// Command replays the saved scenario, from the root of its module.
	Command string `json:"command,omitempty"`
	// FoundAfter is the real time that the search took to find it, and
	// ShrunkIn the time then spent on shrinking and replaying it.
	FoundAfter time.Duration `json:"foundAfterNs"`
	ShrunkIn   time.Duration `json:"shrunkInNs"`
}

// An Echo is a further invariant that a bug breaks.
type Echo struct {
	Invariant string `json:"invariant"`
	Message   string `json:"message"`
}

// An Event is one line of a timeline.
type Event struct {
	At   time.Duration `json:"atNs"`
	Lane string        `json:"lane,omitempty"`
	// Place is the file and line of an event of a schedule.
	Place string `json:"place,omitempty"`
	Text  string `json:"text"`
	// Fault says that it is a fault which fired, and Forced a switch that the schedule made.
	Fault  bool `json:"fault,omitempty"`
	Forced bool `json:"forced,omitempty"`
	// Omitted counts the events left out just before this one.
	Omitted int64 `json:"omitted,omitempty"`
}

// warnings returns r.Warnings, and a warning for each stock runtime and each accepted bug that is gone.
func (r *Report) warnings() []string {
	all := slices.Clone(r.Warnings)
	for _, t := range r.Targets {
		warning := "searched on the stock runtime, which finds few races and decides no hang: " + t.Stock
		if t.Stock != "" && !slices.Contains(all, warning) {
			all = append(all, warning)
		}
		for _, path := range t.Mended {
			if warning := results.Mended(t.Name, path); !slices.Contains(all, warning) {
				all = append(all, warning)
			}
		}
	}
	return all
}

// Result returns the first result for the named invariant, or nil.
func (r *Report) Result(invariant string) *Result {
	if i := slices.IndexFunc(r.Results, func(res Result) bool { return res.Invariant == invariant }); i >= 0 {
		return &r.Results[i]
	}
	return nil
}

// With returns the results that have any of the verdicts.
func (r *Report) With(verdicts ...contract.Verdict) []Result {
	return slices.DeleteFunc(slices.Clone(r.Results), func(res Result) bool {
		return !slices.Contains(verdicts, res.Verdict)
	})
}

// Bugs returns a result for each cause of a violation, waived or not: the one whose
// invariant broke first.
func (r *Report) Bugs() []Result {
	var bugs []Result
	for _, s := range r.sections() {
		bugs = append(bugs, s.bugs()...)
	}
	return bugs
}

// Package report holds the results of a search as a value, and writes them for
// people and for programs.
package report

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/human"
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
	Budget  time.Duration `json:"budgetNs,omitempty"`
	Targets []Target      `json:"targets"`
	Results []Result      `json:"results"`
}

// GoFuzz is the Contract of an ordinary fuzz test, which has inputs for scenarios.
const GoFuzz = "go-fuzz"

// A Target says how hard one target was searched.
type Target struct {
	Name     string `json:"name"`
	Contract string `json:"contract"`
	// Package is the import path, and Test the full name of the test that holds it.
	Package string `json:"package"`
	Test    string `json:"test"`
	// Search is how scenarios were chosen: "props", "fuzz" or "chaos".
	Search string `json:"search"`
	// Scenarios counts those that were judged, Refused those whose configuration
	// the target turned down, and Discarded those that stopped virtual time.
	Scenarios int64 `json:"scenarios"`
	Refused   int64 `json:"refused"`
	Discarded int64 `json:"discarded"`
	Steps     int64 `json:"steps"`
	// Simulated is the virtual time of the longest scenario.
	Simulated time.Duration `json:"simulatedNs"`
	Elapsed   time.Duration `json:"elapsedNs"`
	// Error says why the target could not be run.
	Error string `json:"error,omitempty"`
	// Faults lists each kind that was planned at least once.
	Faults []Fault `json:"faults,omitempty"`
	// Timeline and Gauges are those of a scenario that was replayed alone.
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

// Tried returns the count of scenarios in words: "5,120 scenarios".
func (t Target) Tried() string {
	if t.Contract == GoFuzz {
		return human.Quantity(t.Scenarios, "input")
	}
	return human.Quantity(t.Scenarios, "scenario")
}

// A Result is the verdict on one invariant of one target.
type Result struct {
	Target    string           `json:"target"`
	Package   string           `json:"package"`
	Test      string           `json:"test"`
	Invariant string           `json:"invariant"`
	Guarantee string           `json:"guarantee"`
	Verdict   contract.Verdict `json:"verdict"`
	// Checks counts the times that its precondition arose.
	Checks int64 `json:"checks"`
	// Waiver is the target's reason, whether or not it was needed.
	Waiver string `json:"waiver,omitempty"`
	// Reason says why the verdict is inconclusive, or why a fuzz test ran no input.
	Reason string `json:"reason,omitempty"`
	// Scenario is the path of the saved scenario: from the package's directory
	// in a test, and from the working directory in the command's report.
	Scenario  string     `json:"scenario,omitempty"`
	Violation *Violation `json:"violation,omitempty"`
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
	Message  string        `json:"message"`
	At       time.Duration `json:"atNs"`
	Timeline []Event       `json:"timeline,omitempty"`
	Gauges   []Gauge       `json:"gauges,omitempty"`
	Stacks   string        `json:"stacks,omitempty"`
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

// An Event is one line of a timeline.
type Event struct {
	At   time.Duration `json:"atNs"`
	Lane string        `json:"lane,omitempty"`
	Text string        `json:"text"`
	// Fault says that it is a fault which fired.
	Fault bool `json:"fault,omitempty"`
	// Omitted counts the events left out just before this one.
	Omitted int64 `json:"omitted,omitempty"`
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

package engine

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/atomicfile"
	"github.com/shakedown/shakedown/internal/human"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/report"
)

func (s *search) report() *report.Report {
	target := report.Target{
		Name: s.plan.Name, Contract: s.plan.Contract, Package: importPath(), Test: s.t.Name(), Search: s.Search,
		Scenarios: s.tally.Scenarios, Refused: s.tally.Refused, Discarded: s.discarded, Steps: s.tally.Steps,
		Simulated: s.tally.Simulated, Elapsed: time.Since(s.began), Faults: s.tally.Faults,
		Timeline: s.traced.Timeline, Gauges: s.traced.Gauges, Settings: s.declared, Stock: s.stock,
	}
	if err := errors.Join(s.err, s.fileErr); err != nil {
		target.Error = err.Error()
	}
	r := &report.Report{Schema: report.Schema, Seed: s.Seed, Budget: s.Budget, Targets: []report.Target{target}, Results: []report.Result{}}
	for i, inv := range s.plan.Invariants {
		f := s.found[inv.Name]
		if s.listing || f == nil && !play.Applies(inv, s.tally.Lacking) {
			continue
		}
		result := s.result(inv, f)
		if i < len(s.tally.Checks) {
			result.Checks = max(result.Checks, s.tally.Checks[i])
		}
		if f == nil {
			result.Verdict, result.Reason = s.unbroken(inv, result.Checks)
		}
		r.Results = append(r.Results, result)
	}
	return r
}

// result returns all but the count of checks, and the verdict only if f is set.
func (s *search) result(inv *contract.Invariant, f *found) report.Result {
	r := report.Result{
		Target: s.plan.Name, Package: importPath(), Test: s.t.Name(),
		Invariant: inv.Name, Guarantee: inv.Guarantee, Waiver: s.plan.Waive[inv.Name],
	}
	for _, p := range s.passes {
		if p.invariant == inv.Name {
			r.Passed = append(r.Passed, p.fingerprint)
		}
	}
	if f != nil {
		r.Verdict, r.Checks, r.Scenario, r.Violation = contract.Violated, 1, f.path, &f.Violation
		if r.Waiver != "" {
			r.Verdict = contract.Waived
		}
	}
	return r
}

// unbroken returns the verdict on an invariant that was not seen to break.
func (s *search) unbroken(inv *contract.Invariant, checks int64) (contract.Verdict, string) {
	switch doubt := s.doubtOf(inv); {
	case s.err != nil:
		return contract.Inconclusive, "the target could not be run"
	case doubt != "":
		return contract.Inconclusive, doubt
	case checks == 0:
		return contract.NotExercised, ""
	}
	return contract.Held, ""
}

// tell fails t for each violation not yet told, and logs the other verdicts.
func (s *search) tell(t testing.TB) {
	t.Helper()
	s.tellNew(t)
	r := s.report()
	var summary strings.Builder
	fmt.Fprintf(&summary, "%s: seed %d, %s scenarios (%s refused, %s discarded), %s steps, longest %s",
		s.plan.Name, s.Seed, human.Count(s.tally.Scenarios), human.Count(s.tally.Refused), human.Count(s.discarded),
		human.Count(s.tally.Steps), human.Duration(s.tally.Simulated.Round(time.Second)))
	if s.stock != "" {
		summary.WriteString("\n" + onStock(s.stock))
	}
	if s.outpaced() {
		summary.WriteString("\nthe target is far slower than estimated, so the real clock ended the search")
	}
	for _, result := range r.Results {
		if result.Violation == nil {
			summary.WriteString("\n" + result.String())
		}
	}
	for _, f := range s.tally.Faults {
		fmt.Fprintf(&summary, "\nfault %s: planned %s, fired %s", f.Name, human.Count(f.Planned), human.Count(f.Fired))
	}
	if s.err != nil {
		t.Errorf("shakedown: %s could not be run: %v", s.plan.Name, s.err)
		return
	}
	t.Log(summary.String())
}

func (s *search) tellNew(t testing.TB) {
	t.Helper()
	for _, inv := range s.plan.Invariants {
		if f := s.found[inv.Name]; f != nil && !f.told {
			s.tellFound(t, inv.Name, f)
		}
	}
}

func (s *search) tellFound(t testing.TB, invariant string, f *found) {
	t.Helper()
	f.told = true
	if result := s.result(s.plan.Invariant(invariant), f); result.Verdict == contract.Violated {
		t.Errorf("\n%v", result)
	} else {
		t.Logf("\n%v", result)
	}
}

// publish keeps the report current for the command.
func (s *search) publish(partial bool) {
	if !s.publishing {
		return
	}
	s.published = time.Now()
	r := s.report()
	r.Partial = partial
	data, err := json.Marshal(r)
	if err == nil {
		name := fmt.Sprintf("%.8x.json", sha256.Sum256(fmt.Append(nil, importPath(), s.call)))
		err = atomicfile.Write(filepath.Join(s.Out, name), data)
	}
	if err != nil {
		s.publishing = false
		s.t.Error("shakedown: writing the report: ", err)
	}
}

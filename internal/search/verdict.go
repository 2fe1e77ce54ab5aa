package search

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/store/atomicfile"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/internal/worker"
	"github.com/shakedown/shakedown/report"
)

func (s *search) report() *report.Report {
	target := report.Target{
		Name: s.plan.Name, Contract: s.plan.Contract, Package: worker.ImportPath(), Test: s.t.Name(), Search: s.Search,
		Scenarios: s.tally.Scenarios, Refused: s.tally.Refused, Discarded: s.discarded, Steps: s.tally.Steps,
		Simulated: s.tally.Simulated, Elapsed: time.Since(s.began), Faults: s.tally.Faults,
		Timeline: s.traced.Timeline, Gauges: s.traced.Gauges, Settings: s.settings, Stock: s.stock, Mended: s.fixed, Hint: s.hint,
	}
	if err := errors.Join(s.err, s.fileErr); err != nil {
		target.Error = err.Error()
	}
	r := &report.Report{Schema: report.Schema, Seed: s.Seed, Budget: s.Budget, Targets: []report.Target{target}, Results: []report.Result{}}
	for i, inv := range s.plan.Invariants {
		result := s.result(inv.Name)
		if s.mode == listing || result.Violation == nil && !play.Applies(inv, s.tally.Lacking) || inv == s.plan.Swept && !s.sweep.begun {
			continue
		}
		if i < len(s.tally.Checks) {
			result.Checks = max(result.Checks, s.tally.Checks[i])
		}
		if inv == s.plan.Swept {
			result.Checks = int64(s.sweep.played)
		}
		if result.Violation == nil {
			result.Verdict, result.Reason = s.unbroken(inv, result.Checks)
		}
		for _, p := range s.passes {
			if p.invariant == inv.Name {
				result.Passed = append(result.Passed, p.fingerprint)
			}
		}
		r.Results = append(r.Results, result)
	}
	return r
}

// result returns the verdict on an invariant that is broken, and otherwise just its names.
// The most pressing bug stands for it, and those of other causes follow.
func (s *search) result(invariant string) report.Result {
	rank := func(b *bug) (n int) {
		for _, lesser := range []bool{!s.fails(b), b.shrunkFor != s.Until && s.Until != "", b.within != nil || b.lead() != invariant, b.shrunkFor != invariant} {
			n *= 2
			if lesser {
				n++
			}
		}
		return n
	}
	bugs := s.breaking(invariant)
	if len(bugs) == 0 {
		return s.resultOf(nil, invariant)
	}
	slices.SortStableFunc(bugs, func(a, b *bug) int { return rank(a) - rank(b) })
	r := s.resultOf(bugs[0], invariant)
	for _, b := range bugs[1:] {
		if b.within == nil && b.lead() == invariant {
			r.Others = append(r.Others, s.resultOf(b, invariant))
		}
	}
	return r
}

// resultOf returns what one bug, if any, says of an invariant.
func (s *search) resultOf(b *bug, invariant string) report.Result {
	r := report.Result{
		Target: s.plan.Name, Package: worker.ImportPath(), Test: s.t.Name(),
		Invariant: invariant, Guarantee: s.plan.Invariant(invariant).Guarantee, Waiver: s.plan.Waive[invariant],
	}
	if b == nil {
		return r
	}
	v, f, top := b.Violation, b.finding(invariant), b.top()
	v.Message, v.At, v.Stacks, v.Command = f.Message, f.At, f.Stacks, cmp.Or(b.Command, top.Command)
	if b == top && invariant == b.lead() {
		v.Also = s.alsoBroken(b)
	} else {
		v.Follows = top.lead()
	}
	r.Verdict, r.Checks, r.Scenario, r.Violation = contract.Violated, 1, cmp.Or(b.path, top.path), &v
	r.Waiver = cmp.Or(b.accepted, r.Waiver)
	if r.Waiver != "" {
		r.Verdict = contract.Waived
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
	case inv == s.plan.Swept:
		return s.sweep.verdict()
	case checks == 0:
		return contract.NotExercised, inv.Unmet
	}
	if covered, ok := s.tally.Covered[inv.Name]; ok {
		return contract.Held, fmt.Sprintf("for up to %s in a row, which took %s", human.Quantity(covered.Periods, "period"), human.Roughly(covered.Time))
	}
	return contract.Held, ""
}

// publish keeps the report current for the command.
func (s *search) publish(partial bool) {
	if s.reportDir == "" {
		return
	}
	s.published = time.Now()
	r := s.report()
	r.Partial = partial
	data, err := json.Marshal(r)
	if err == nil {
		name := fmt.Sprintf("%.8x.json", sha256.Sum256(fmt.Append(nil, worker.ImportPath(), s.call)))
		err = atomicfile.Write(filepath.Join(s.reportDir, name), data)
	}
	if err != nil {
		s.reportDir = ""
		s.t.Error("shakedown: writing the report: ", err)
	}
}

// publishProgress publishes a search that is under way, unless that has just been done.
func (s *search) publishProgress() {
	if time.Since(s.published) > 200*time.Millisecond {
		s.publish(true)
	}
}

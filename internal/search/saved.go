package search

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/internal/text/gotest"
	"github.com/shakedown/shakedown/internal/worker"
)

// replaySaved replays a saved scenario as a subtest.
func (s *search) replaySaved(t testing.TB, path string) {
	t.Helper()
	t.(*testing.T).Run(subtest(path), func(t *testing.T) {
		t.Helper()
		if notJudged := s.replayFile(t, path); notJudged != "" {
			t.Skip(notJudged)
		}
	})
}

func (s *search) savedPaths(t testing.TB) []string {
	t.Helper()
	paths, err := corpusfile.Paths(corpusfile.Dir(s.Corpus, s.plan.Name))
	if err != nil {
		s.fileErr = err
		t.Error("shakedown: ", err)
	}
	return paths
}

func subtest(path string) string {
	return strings.ReplaceAll(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), " ", "_")
}

// replayFile fails t if the scenario does, and returns why it was not judged, if so.
func (s *search) replayFile(t testing.TB, path string) (notJudged string) {
	t.Helper()
	file, scenario, err := s.load(path)
	if err != nil {
		s.fileErr = errors.Join(s.fileErr, err)
		t.Error("shakedown: ", err)
		return ""
	}
	if _, err := file.Decode(&s.plan.Spec); err != nil {
		fmt.Fprintf(os.Stderr, "shakedown: %s: %v, so it is replayed with that; edit or delete the file\n", filepath.ToSlash(path), err)
	}
	refused, discarded := s.tally.Refused, s.discarded
	bugs, passed := s.recheck(file.Invariant, scenario)
	for _, b := range bugs {
		b.path, b.Command = filepath.ToSlash(path), s.command(path)
		// What is accepted is one bug, and not whatever the same steps may come to break.
		if file.Invariant == "" || b.finding(file.Invariant) != nil {
			b.accepted = file.Accepted
		}
		s.add(b)
		s.printBug(t, b)
	}
	switch {
	case s.printError(t):
	case s.tally.Refused > refused:
		return path + " was not replayed: the target refuses its configuration"
	case s.discarded > discarded && bugs == nil:
		return path + " was not judged: " + s.why
	case passed && file.Accepted != "":
		s.fixed = append(s.fixed, filepath.ToSlash(path))
		fmt.Fprintln(os.Stderr, "shakedown:", results.Mended(s.plan.Name, filepath.ToSlash(path)))
	}
	return ""
}

func (s *search) load(path string) (*corpus.File, contract.Scenario, error) {
	f, err := corpus.Load(path)
	if err != nil {
		return nil, contract.Scenario{}, err
	}
	if f.Contract != s.plan.Contract {
		return nil, contract.Scenario{}, fmt.Errorf("%s: saved for the %s contract, but %s is a %s", path, f.Contract, s.plan.Name, s.plan.Contract)
	}
	scenario, err := nearest(s.plan, f.Scenario)
	if err != nil {
		return nil, scenario, fmt.Errorf("%s: %w", path, err)
	}
	return f, scenario, nil
}

// nearest decodes a scenario from before a declaration. If the target no longer takes its
// configuration, the same steps are played with the nearest that it does.
func nearest(p *play.Plan, saved corpus.Scenario) (contract.Scenario, error) {
	lenient := p.Spec
	lenient.Fit = nil
	scenario, err := saved.Decode(&lenient)
	if err == nil && !slices.ContainsFunc(p.Pinned, scenario.Config.Equal) {
		scenario.Config = p.Fitted(scenario.Config)
	}
	return scenario, err
}

// A saved scenario that passes is played under so many other schedules, within so much
// work. One with a race gets more: an edit moves the lines at which it was paused.
const (
	savedTries, savedWork         = 20, 100 * time.Millisecond
	savedRaceTries, savedRaceWork = 20_000, time.Second
)

// replay plays a given scenario as it is, and returns the bugs that it shows. If it neither
// breaks the named invariant nor fails the test, the same steps are tried under other
// schedules.
func (s *search) replay(invariant string, scenario contract.Scenario) (bugs []*bug) {
	// Saved scenarios do not eat into the search, which must not depend on them.
	before := s.tally.Work
	defer func() { s.tally.Work = before }()
	opts := s.playOptions()
	opts.Trace = s.mode == replaying
	out := s.play(scenario, opts)
	s.count(out)
	if s.mode == replaying {
		s.traced = *out
	}
	if out.Refusal != "" && s.mode == replaying {
		s.doubt = "the target refuses the scenario's configuration " + out.Refusal
	}
	var failures []*failure
	again, settled := worker.Retries{Tries: savedTries, Work: savedWork}, out.Refusal != "" || out.Stall != nil
	for _, f := range out.Findings {
		c := s.failure(scenario, out, f)
		c.scenario = scenario // as it is saved
		failures, again.Known = append(failures, c), append(again.Known, f.Invariant)
		settled = settled || f.Invariant == invariant || s.plan.Waive[f.Invariant] == ""
	}
	if s.plan.Races(scenario.Steps) || !scenario.Schedule.IsZero() {
		again.Tries, again.Work = savedRaceTries, savedRaceWork
	}
	if !settled && out.Work < again.Work {
		failures = append(failures, s.otherSchedules(scenario, again)...)
	}
	for _, c := range failures {
		name := c.finding.Invariant
		if name == play.TestEnded {
			s.endTest(c)
			return nil
		}
		if slices.ContainsFunc(bugs, func(b *bug) bool { return b.finding(name) != nil }) {
			continue
		}
		began := time.Now()
		if c.confirm() {
			bugs = append(bugs, c.bug(c.measure(replayWork)))
		} else {
			s.doubtFailure(c)
		}
		s.shrinking += time.Since(began)
	}
	return bugs
}

func (s *search) otherSchedules(scenario contract.Scenario, again worker.Retries) (failures []*failure) {
	resp := s.retry(scenario, again, s.playOptions())
	s.tally.Merge(&resp.Tally)
	if resp.Outcome == nil {
		return nil
	}
	s.count(resp.Outcome)
	for _, f := range resp.Outcome.Findings {
		if c := s.failure(scenario, resp.Outcome, f); !slices.Contains(again.Known, f.Invariant) {
			c.shrinkSchedule()
			failures = append(failures, c)
		}
	}
	return failures
}

func (s *search) save(b *bug) {
	file := corpus.File{
		Package: worker.ImportPath(), Test: s.t.Name(), Target: s.plan.Name, Contract: s.plan.Contract,
		Invariant: b.lead(), Scenario: b.Scenario,
	}
	before, _ := corpusfile.Paths(corpusfile.Dir(s.Corpus, s.plan.Name)) // saving says what is wrong there
	path, err := file.Save(s.Corpus)
	if err != nil {
		b.findings[0].Message += fmt.Sprintf("\n(the scenario could not be saved: %v)", err)
		return
	}
	b.path, b.Command, b.ours = filepath.ToSlash(path), s.command(path), !slices.Contains(before, path)
}

// command returns the shell command that replays the saved file.
func (s *search) command(path string) string {
	pattern := regexp.QuoteMeta(s.t.Name() + "/" + subtest(path))
	if _, fuzzing := s.t.(*testing.F); fuzzing {
		pattern = "^" + s.t.Name() + "$" // it has no subtests of ours, and replays every file
	}
	race := ""
	if sim.Slowdown > 1 {
		race = "-race "
	}
	return fmt.Sprintf("go test %s-run %s %s", race, gotest.Quote(pattern), gotest.Quote(packageDir()))
}

// packageDir returns the package's directory from the root of its module.
func packageDir() string {
	for dir := worker.StartDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return "." + filepath.ToSlash(strings.TrimPrefix(worker.StartDir, dir))
		}
	}
	return "."
}

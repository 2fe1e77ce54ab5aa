package engine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/corpusfile"
	"github.com/shakedown/shakedown/internal/gotest"
	"github.com/shakedown/shakedown/internal/sim"
)

// replaySaved replays each saved scenario of the target as a subtest.
func (s *search) replaySaved(t *testing.T) {
	t.Helper()
	for _, path := range s.savedPaths(t) {
		t.Run(subtest(path), func(t *testing.T) {
			t.Helper()
			if unjudged := s.replayFile(t, path); unjudged != "" {
				t.Skip(unjudged)
			}
		})
	}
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
func (s *search) replayFile(t testing.TB, path string) (unjudged string) {
	t.Helper()
	invariant, scenario, err := s.load(path)
	if err != nil {
		s.fileErr = errors.Join(s.fileErr, err)
		t.Error("shakedown: ", err)
		return ""
	}
	refused, discarded := s.tally.Refused, s.discarded
	broken := s.retry(invariant, scenario)
	for _, name := range slices.Sorted(maps.Keys(broken)) {
		broken[name].path, broken[name].Command = filepath.ToSlash(path), s.command(path)
		s.tellFound(t, name, broken[name])
	}
	switch {
	case s.err != nil:
		t.Errorf("shakedown: %s could not be run: %v", s.plan.Name, s.err)
	case s.tally.Refused > refused:
		return path + " was not replayed: the target refuses its configuration"
	case s.discarded > discarded:
		return path + " was not judged: " + s.why
	}
	return ""
}

// load returns a saved scenario, and the invariant that it broke.
func (s *search) load(path string) (string, contract.Scenario, error) {
	f, err := corpus.Load(path)
	if err != nil {
		return "", contract.Scenario{}, err
	}
	if f.Contract != s.plan.Contract {
		return "", contract.Scenario{}, fmt.Errorf("%s: saved for the %s contract, but %s is a %s", path, f.Contract, s.plan.Name, s.plan.Contract)
	}
	scenario, err := f.Decode(&s.plan.Spec)
	if err != nil {
		return "", scenario, fmt.Errorf("%s: %w", path, err)
	}
	return f.Invariant, scenario, nil
}

// A saved scenario that passes is played under so many other schedules, within so much
// work. One with a race gets more: an edit moves the lines at which it was paused.
const (
	savedTries, savedWork         = 20, 100 * time.Millisecond
	savedRaceTries, savedRaceWork = 20_000, time.Second
)

// replay plays a given scenario as it is, and returns what it broke. Unless that is
// the invariant which it once broke, or fails the test anyway, it searches the
// schedules of the same steps.
func (s *search) replay(invariant string, scenario contract.Scenario) map[string]*found {
	// Saved scenarios do not eat into the search, which must not depend on them.
	before := s.tally.Work
	defer func() { s.tally.Work = before }()
	opts := s.playOptions()
	opts.Trace = s.alone
	out := s.play(scenario, opts)
	if s.count(out); s.alone {
		s.traced = *out
	}
	if out.Refusal != "" && s.alone {
		s.doubt = "the target refuses the scenario's configuration " + out.Refusal
	}
	var failures []*failure
	again, settled := retries{Tries: savedTries, Work: savedWork}, out.Refusal != "" || out.Stall != nil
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
	broken := map[string]*found{}
	for _, c := range failures {
		began, name := time.Now(), c.finding.Invariant
		broken[name] = c.record(c.measure(replayWork / time.Duration(len(failures))))
		s.shrinking += time.Since(began)
		if s.found[name] == nil {
			s.found[name] = broken[name]
		}
	}
	return broken
}

func (s *search) otherSchedules(scenario contract.Scenario, again retries) (failures []*failure) {
	resp := s.do(request{Options: s.playOptions(), Scenario: new(corpus.Encode(scenario)), Retries: again})
	if s.tally.Merge(&resp.Tally); resp.Outcome == nil {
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

func (s *search) save(invariant string, f *found) {
	file := corpus.File{
		Package: importPath(), Test: s.t.Name(), Target: s.plan.Name, Contract: s.plan.Contract,
		Invariant: invariant, Scenario: f.Scenario,
	}
	path, err := file.Save(s.Corpus)
	if err != nil {
		f.Message += fmt.Sprintf("\n(the scenario could not be saved: %v)", err)
		return
	}
	f.path, f.Command = filepath.ToSlash(path), s.command(path)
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

// startDir is the package's directory, wherever a test has moved to since.
var startDir, _ = os.Getwd()

// packageDir returns the package's directory from the root of its module.
func packageDir() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return "." + filepath.ToSlash(strings.TrimPrefix(startDir, dir))
		}
	}
	return "."
}

func importPath() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return strings.TrimSuffix(info.Path, ".test")
	}
	return ""
}

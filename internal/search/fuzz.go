package search

import (
	"errors"
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/search/bytecode"
	"github.com/shakedown/shakedown/internal/text/gotest"
	"github.com/shakedown/shakedown/internal/worker"
)

// Fuzz runs a fuzz test. Go calls it in three kinds of process: a plain test, the
// coordinator of go test -fuzz, and that coordinator's own workers, which only
// look for a failure. The other two direct a search as Check does, with Go's
// inputs for scenarios, so that a crash is survived, shrunk and saved.
func Fuzz(f *testing.F, target contract.Target) {
	f.Helper()
	s := mustPrepare(f, target, []Option{func(o *Options) { o.Search, o.Strategy = "fuzz", drawPlainly }})
	s.call = worker.Call{Test: f.Name(), Target: s.plan.Name}
	s.InProcess = false
	switch {
	case worker.IsChild():
		f.Add([]byte{})
		f.Fuzz(func(t *testing.T, _ []byte) { s.local.T = t; worker.Serve(s.call, s.local) })
		return
	case gotest.Flag("fuzzworker") == "true":
		s.Stock = "the fuzzer was started without it"
		s.chooseWorker()
		s.serveFuzzer(f)
		return
	}
	s.chooseWorker()
	if fuzzing(f) && !sched.On() && s.stock == "" {
		delegate(f, worker.Scheduled().Path)
	}
	defer s.end()
	if !s.obeyCommand() {
		f.SkipNow()
	}
	s.publish(true)
	s.run(f, nil, s.probes)
	seeds := s.seeds(f)
	s.replayBaseline(f)
	s.printNewBugs(f)
	s.printError(f)
	s.followAdapter(f)
	if f.Failed() {
		s.printHint(f)
		return
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	s.direct(f, seeds)
	s.checkRefusals()
	s.printVerdicts(f)
	s.printHint(f)
	s.followAdapter(f)
}

// fuzzing reports whether f is the test that -fuzz names.
func fuzzing(f *testing.F) bool {
	matches, err := regexp.MatchString(gotest.Flag("fuzz"), f.Name())
	return gotest.Flag("fuzz") != "" && matches && err == nil
}

// delegate leaves the fuzzing to the program that has the scheduler, and ends f as that
// ends. Go's fuzzing workers are always the same program as their coordinator.
func delegate(f *testing.F, program string) {
	cmd := exec.Command(program, append(slices.Clone(os.Args[1:]), "-test.run=^$", "-test.coverprofile=", "-test.testlogfile=")...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = worker.StartDir, os.Stdout, os.Stderr
	// An interrupt reaches it too, and is the usual way to stop it.
	_, stop := signal.NotifyContext(f.Context(), os.Interrupt)
	defer stop()
	if err := cmd.Run(); err != nil {
		f.Fatal("shakedown: the fuzzer failed, as it says above: ", err)
	}
	f.Skip("shakedown: fuzzed by the program that has the scheduler")
}

// decode returns the scenario of a fuzzer's input. Its schedule comes from all the
// bytes, so each mutation tries another, and an input always plays the same way.
func (s *search) decode(data []byte) contract.Scenario {
	scenario := bytecode.Decode(s.plan, data)
	scenario.Schedule = play.DrawSchedule(rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE(data)), 0)))
	return scenario
}

// seeds replays the saved scenarios exactly, and returns them with some generated ones as inputs.
func (s *search) seeds(f *testing.F) [][]byte {
	f.Helper()
	var scenarios []contract.Scenario
	for _, path := range s.savedPaths(f) {
		if unjudged := s.replayFile(f, path); unjudged != "" {
			f.Log(unjudged)
		} else if s.fileErr == nil {
			_, scenario, _ := s.load(path) // it has just been loaded without error
			scenarios = append(scenarios, scenario)
		}
	}
	var seeds [][]byte
	for _, scenario := range append(scenarios, s.drawSeeds(gotest.Flag("fuzz") != "")...) {
		seeds = append(seeds, bytecode.Encode(s.plan, scenario))
	}
	return seeds
}

// drawSeeds returns some ordinary scenarios, and the longest of many, which mutation seldom builds.
func (s *search) drawSeeds(fuzzing bool) []contract.Scenario {
	// Of the longest, only a few may be too large to run long. A worker cuts those short,
	// so most of their mutations would change nothing that is played.
	const ordinary, mostCut = 24, 8
	draws, long := int64(1000), 2
	if fuzzing {
		draws, long = 16_000, 64
	}
	var seeds, longest []contract.Scenario
	rng, traits := rand.New(rand.NewPCG(uint64(s.Seed), 0)), s.traits()
	for i := range draws {
		scenario := s.plan.Draw(rng, i, traits)
		if i < ordinary/2 || i >= draws-ordinary/2 { // the first are the smallest
			seeds = append(seeds, scenario)
			continue
		}
		at := sort.Search(len(longest), func(j int) bool { return longest[j].Length() < scenario.Length() })
		if at < long {
			longest = slices.Insert(longest, at, scenario)
			longest = longest[:min(len(longest), long)]
		}
	}
	cut := 0
	for i, scenario := range longest {
		if !mayRunLong(scenario) {
			cut++
			if cut > mostCut {
				scenario = s.plan.Draw(rng, draws+int64(i), traits)
			}
		}
		seeds = append(seeds, scenario)
	}
	return seeds
}

// quickAllowance is the work that a plain test gives each input.
const quickAllowance = 30 * time.Millisecond

// direct calls f.Fuzz. In a plain test that plays each input here. Under -fuzz it
// returns when Go's workers have stopped, and what they found is played here.
func (s *search) direct(f *testing.F, seeds [][]byte) {
	f.Helper()
	tallies := f.TempDir()
	if gotest.Flag("fuzz") != "" {
		f.Setenv(talliesEnv, tallies)
		f.Setenv(sched.PlayerEnv, "1")
		f.Setenv(acceptedEnv, strings.Join(s.acceptedInvariants(), " "))
		// Go would spend up to a minute on each new input, to drop bytes. Steps shrink better.
		if gotest.Flag("fuzzminimizetime") == "1m0s" {
			s.fail(flag.Set("test.fuzzminimizetime", "0x"))
		}
	}
	before, coordinating := crashers(f.Name()), true
	f.Fuzz(func(t *testing.T, data []byte) {
		t.Helper()
		coordinating = false
		s.playInput(t, data, 1, quickAllowance)
		s.printNewBugs(t)
	})
	s.collectTallies(tallies)
	if !coordinating || !f.Failed() {
		return
	}
	for _, path := range crashers(f.Name()) {
		tries := 1
		if !slices.Contains(before, path) {
			tries = 200 // it has just failed, if only by a race on the stock runtime
		}
		if data, ok := readInput(path); ok {
			s.playInput(f, data, tries, worker.MaxAllowance)
		}
	}
	for round := 0; round < 4 && !s.anyViolation(); round++ {
		for _, seed := range seeds {
			if s.Until != "" && s.reached() {
				break
			}
			s.playInput(f, seed, 1, worker.MaxAllowance/time.Duration(1+round*round))
		}
	}
	if !s.anyViolation() && !s.timedOut(before) {
		s.fail(errors.New("the fuzzer failed, as it says above, and no input breaks an invariant when it is played again"))
	}
}

// timedOut reports whether Go's failure left no input, as at the end of a timed
// run, which sometimes says "context deadline exceeded".
func (s *search) timedOut(before []string) bool { return slices.Equal(before, crashers(s.t.Name())) }

func (s *search) anyViolation() bool {
	if s.Until != "" {
		return s.reached()
	}
	return slices.ContainsFunc(s.bugs, s.fails)
}

// playInput plays an input until it fails, at most tries times.
func (s *search) playInput(t testing.TB, data []byte, tries int, allowance time.Duration) {
	scenario := s.decode(data)
	for n, before := 0, s.tally.Work; n < tries && (n == 0 || !s.anyViolation()) && s.tally.Work-before < worker.MaxAllowance; n++ {
		d := s.single(scenario)
		d.opts.Allowance = allowance
		s.run(t, nil, slices.Values([]*draw{d}))
	}
}

// crashers lists the inputs that Go has saved for a fuzz test.
func crashers(test string) []string {
	entries, _ := os.ReadDir(filepath.Join("testdata", "fuzz", test)) // Go reports one that it cannot read
	var paths []string
	for _, e := range entries {
		paths = append(paths, filepath.Join("testdata", "fuzz", test, e.Name()))
	}
	return paths
}

// readInput reads a file of Go's that holds one []byte.
func readInput(path string) ([]byte, bool) {
	text, err := os.ReadFile(path)
	_, literal, _ := strings.Cut(string(text), "[]byte(")
	data, unquoteErr := strconv.Unquote(strings.TrimSuffix(strings.TrimSpace(literal), ")"))
	return []byte(data), err == nil && unquoteErr == nil
}

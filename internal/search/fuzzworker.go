package search

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/play/cause"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/internal/store/atomicfile"
	"github.com/shakedown/shakedown/internal/text/gotest"
	"github.com/shakedown/shakedown/internal/worker"
)

// talliesEnv names the directory in which each of Go's workers keeps its counts.
const talliesEnv = "SHAKEDOWN_FUZZ_TALLIES"

// acceptedEnv lists the invariants that accepted bugs break. A few inputs that break one
// are left for the coordinator, which can tell whether their cause is another.
const acceptedEnv = "SHAKEDOWN_FUZZ_ACCEPTED"

func (s *search) acceptedInvariants() (names []string) {
	for _, b := range s.bugs {
		for _, f := range b.findings {
			if b.accepted != "" {
				names = append(names, f.Invariant)
			}
		}
	}
	return names
}

// A fuzzWorker is one of Go's fuzzing workers. It plays in its own process, which is
// where Go measures coverage, and leaves a crash for Go to notice.
type fuzzWorker struct {
	search *search
	pacer  *pacer
	// stored holds the inputs in testdata/fuzz, which are always played.
	stored map[string]bool
	// unusable says that a goroutine here spins, or too many are blocked, so that
	// further inputs go to a worker of ours.
	unusable bool
	saved    time.Time
	noted    map[string][]cause.Cause
}

// A fuzzTally is what a fuzzing worker has counted, and what it could not judge.
type fuzzTally struct {
	Tally       play.Tally
	Discarded   int64
	Why, Doubt  string
	Unconfirmed map[string][]string
}

func (s *search) serveFuzzer(f *testing.F) {
	w := &fuzzWorker{
		search: s, pacer: newPacer(gotest.Flag("fuzztime"), len(s.plan.Pinned) > 0),
		stored: map[string]bool{}, noted: map[string][]cause.Cause{},
	}
	for _, path := range crashers(f.Name()) {
		if data, ok := readInput(path); ok {
			w.stored[string(data)] = true
		}
	}
	defer s.end()
	f.Fuzz(w.try)
	w.saveTally()
}

func (w *fuzzWorker) try(t *testing.T, data []byte) {
	scenario := w.search.decode(data)
	if w.pacer.overspent(scenario) && !w.stored[string(data)] {
		return
	}
	opts := play.Options{Hasty: w.noted[w.search.plan.NoSpin.Name] != nil, Allowance: w.pacer.allowance(scenario)}
	began, cpu := time.Now(), sim.CPUTime()
	var out *play.Outcome
	if w.unusable {
		out = w.search.play(scenario, opts)
	} else {
		w.search.local.T = t
		out = w.search.local.Play(scenario, opts)
		w.unusable = out.Leftovers >= play.MaxLeftovers || w.search.local.Leftovers >= 100*play.MaxLeftovers
		if out.Stall != nil && out.Stall.Tainted {
			out = w.search.play(scenario, opts)
		}
	}
	w.pacer.charge(scenario, opts.Allowance, out, time.Since(began), sim.CPUTime()-cpu)
	w.search.count(out)
	if time.Since(w.saved) > 250*time.Millisecond {
		w.saveTally()
	}
	if w.search.err != nil {
		t.Fatal("shakedown: ", w.search.err)
	}
	for _, f := range out.Findings {
		if w.stopsAt(f.Invariant) {
			w.saveTally()
			t.Fatalf("this input breaks %s; the shrunk scenario follows", f.Invariant)
		}
		w.note(f.Invariant, cause.Of(scenario, f), data)
	}
}

// stopsAt reports whether breaking the invariant ends the run of the fuzzer.
func (w *fuzzWorker) stopsAt(invariant string) bool {
	if w.search.Until != "" {
		return invariant == w.search.Until
	}
	return w.search.plan.Waive[invariant] == "" && !slices.Contains(strings.Fields(os.Getenv(acceptedEnv)), invariant)
}

// note leaves an input for the coordinator, unless one that is no larger has been.
func (w *fuzzWorker) note(invariant string, c cause.Cause, data []byte) {
	dir, earlier := os.Getenv(talliesEnv), w.noted[invariant]
	if dir == "" || w.search.Until != "" || len(earlier) == maxExtraShrinks || slices.ContainsFunc(earlier, func(e cause.Cause) bool { return e.Within(c) }) {
		return
	}
	w.noted[invariant] = append(earlier, c)
	_ = atomicfile.Write(filepath.Join(dir, fmt.Sprintf("%d-%x-%d.input", os.Getpid(), invariant, len(earlier))), data)
}

// saveTally may fail: the report then counts fewer checks than were made.
func (w *fuzzWorker) saveTally() {
	w.saved = time.Now()
	s := w.search
	if data, err := json.Marshal(fuzzTally{s.tally, s.discarded, s.why, s.doubt, s.unconfirmed}); err == nil && os.Getenv(talliesEnv) != "" {
		_ = atomicfile.Write(filepath.Join(os.Getenv(talliesEnv), strconv.Itoa(os.Getpid())+".tally"), data)
	}
}

func (s *search) collectTallies(dir string) {
	entries, err := os.ReadDir(dir)
	s.fail(err)
	for _, e := range entries {
		data, err := os.ReadFile(filepath.Join(dir, e.Name()))
		var w fuzzTally
		switch ext := filepath.Ext(e.Name()); {
		case err != nil:
			s.fail(err)
		case ext == ".input":
			s.playInput(s.t, data, replays, worker.MaxAllowance)
		case ext == ".tally" && json.Unmarshal(data, &w) == nil:
			s.tally.Merge(&w.Tally)
			s.discarded, s.why = s.discarded+w.Discarded, cmp.Or(s.why, w.Why)
			s.doubt = cmp.Or(s.doubt, w.Doubt)
			maps.Copy(s.unconfirmed, w.Unconfirmed)
		}
	}
}

package search

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/internal/store/atomicfile"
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

// Go gives an input ten seconds, and its instrumented build is slower than the
// estimates by a factor that only measuring tells.
const (
	// longTime is the real time that a long scenario is allowed.
	longTime       = 600 * time.Millisecond
	quickAllowance = 30 * time.Millisecond
	shortAllowance = 500 * time.Microsecond
)

// A hunter is one of Go's fuzzing workers. It plays in its own process, which is
// where Go measures coverage, and leaves a crash for Go to notice.
type hunter struct {
	*search
	// credit is the real time that long scenarios may still take. Short ones earn
	// it, so the few mutations that hit a repeat count cannot starve all the others.
	credit time.Duration
	// real is the time that scenarios have taken, and estimated their work.
	real, estimated time.Duration
	// spoiled says that a goroutine here spins, or too many are blocked, so that
	// further inputs go to a worker of ours.
	spoiled bool
	saved   time.Time
	noted   map[string][]cause
}

type huntTally struct {
	Tally     play.Tally
	Discarded int64
	Why       string
}

func (s *search) hunt(f *testing.F) {
	h := &hunter{search: s, credit: firstCredit(testFlag("fuzztime")), real: 100 * time.Millisecond * sim.Slowdown, estimated: 10 * time.Millisecond, noted: map[string][]cause{}}
	defer s.end()
	f.Fuzz(h.try)
	h.saveTally()
}

// firstCredit is for the long seeds, which Go plays only once: a quarter of a timed
// run, within bounds. The value of -fuzztime is a duration, 0s for none, or a count.
func firstCredit(fuzztime string) time.Duration {
	const least, most = 2 * longTime, 16 * longTime
	switch limit, err := time.ParseDuration(fuzztime); {
	case err != nil:
		return least
	case limit == 0:
		return most
	default:
		return min(max(limit/4, least), most)
	}
}

func (h *hunter) try(t *testing.T, data []byte) {
	scenario := h.decode(data)
	opts := play.Options{Hasty: h.noted[h.plan.NoSpin.Name] != nil, Allowance: shortAllowance}
	// What takes long to show is a small loop, so the credit is kept for those.
	if h.credit > 0 && scenario.Size() <= 10 {
		opts.Allowance = max(shortAllowance, time.Duration(float64(longTime)*float64(h.estimated)/float64(h.real)))
	}
	began := time.Now()
	var out *play.Outcome
	if h.spoiled {
		out = h.play(scenario, opts)
	} else {
		h.local.t = t
		out = h.local.play(scenario, opts)
		if h.spoiled = out.Leftovers >= play.MaxLeftovers || h.local.leftovers >= 100*play.MaxLeftovers; out.Stall != nil && out.Stall.Tainted {
			out = h.play(scenario, opts)
		}
	}
	took := time.Since(began)
	if h.real, h.estimated = h.real+took, h.estimated+out.Work; opts.Allowance > shortAllowance && out.Work > 2*shortAllowance {
		h.credit -= took
	} else if h.credit < 2*longTime {
		h.credit += took
	}
	h.count(out)
	if time.Since(h.saved) > 250*time.Millisecond {
		h.saveTally()
	}
	if h.err != nil {
		t.Fatal("shakedown: ", h.err)
	}
	for _, f := range out.Findings {
		if h.stopsAt(f.Invariant) {
			h.saveTally()
			t.Fatalf("this input breaks %s; the shrunk scenario follows", f.Invariant)
		}
		h.note(f.Invariant, causeOf(scenario, f), data)
	}
}

// stopsAt reports whether breaking the invariant ends the run of the fuzzer.
func (h *hunter) stopsAt(invariant string) bool {
	if h.Until != "" {
		return invariant == h.Until
	}
	return h.plan.Waive[invariant] == "" && !slices.Contains(strings.Fields(os.Getenv(acceptedEnv)), invariant)
}

// note leaves an input for the coordinator, unless one that is no larger has been.
func (h *hunter) note(invariant string, c cause, data []byte) {
	dir, earlier := os.Getenv(talliesEnv), h.noted[invariant]
	if dir == "" || h.Until != "" || len(earlier) == maxLooks || slices.ContainsFunc(earlier, func(e cause) bool { return e.within(c) }) {
		return
	}
	h.noted[invariant] = append(earlier, c)
	_ = atomicfile.Write(filepath.Join(dir, fmt.Sprintf("%d-%x-%d.input", os.Getpid(), invariant, len(earlier))), data)
}

// saveTally may fail: the report then counts fewer checks than were made.
func (h *hunter) saveTally() {
	h.saved = time.Now()
	if data, err := json.Marshal(huntTally{h.tally, h.discarded, h.why}); err == nil && os.Getenv(talliesEnv) != "" {
		_ = atomicfile.Write(filepath.Join(os.Getenv(talliesEnv), strconv.Itoa(os.Getpid())+".tally"), data)
	}
}

func (s *search) collectTallies(dir string) {
	entries, err := os.ReadDir(dir)
	s.fail(err)
	for _, e := range entries {
		data, err := os.ReadFile(filepath.Join(dir, e.Name()))
		var h huntTally
		switch ext := filepath.Ext(e.Name()); {
		case err != nil:
			s.fail(err)
		case ext == ".input":
			s.playInput(data, replays, maxAllowance)
		case ext == ".tally" && json.Unmarshal(data, &h) == nil:
			s.tally.Merge(&h.Tally)
			s.discarded, s.why = s.discarded+h.Discarded, cmp.Or(s.why, h.Why)
		}
	}
}

// Package settings names the environment variables that steer a search. The
// first four are for users. The rest are how the command talks to the test
// binaries that it runs.
package settings

import (
	"fmt"
	"os"
	"strconv"
	"time"
)

const (
	// Seed replaces the fixed seed: a whole number.
	Seed = "SHAKEDOWN_SEED"
	// Budget replaces the fixed amount of work by a duration for each target.
	Budget = "SHAKEDOWN_BUDGET"
	// InProcess, if true, searches in the test's own process.
	InProcess = "SHAKEDOWN_INPROCESS"
	// Commit names the commit for the command's report, where git cannot.
	Commit = "SHAKEDOWN_COMMIT"

	// Out names a directory in which each Check keeps a report of its own
	// target current, in a file of its own that ends in ".json". That report is
	// Partial until the search has ended.
	Out = "SHAKEDOWN_OUT"
	// List, if true, makes Check write its report to Out at once, with the
	// target and no results, and run nothing.
	List = "SHAKEDOWN_LIST"
	// Target makes every Check return at once, but for the target of this name.
	Target = "SHAKEDOWN_TARGET"
	// Until ends a search once the invariant of this name is found broken.
	Until = "SHAKEDOWN_UNTIL"
	// Replay names a scenario file. Check plays that file alone, with no search,
	// and its report has the timeline whether or not anything was violated.
	Replay = "SHAKEDOWN_REPLAY"
	// Baseline names a second corpus, with the violations of an earlier report.
	// Check replays the target's scenarios there after its own.
	Baseline = "SHAKEDOWN_BASELINE"
	// Soak replaces the effort or the budget of every search by this effort, and
	// has Search write to Out as Check does.
	Soak = "SHAKEDOWN_SOAK"
)

// DefaultSeed makes a plain go test repeatable.
const DefaultSeed = 1

// Values is what the environment says.
type Values struct {
	Seed                       int64
	Budget                     time.Duration
	InProcess, List            bool
	Out, Target, Until, Replay string
	Baseline                   string
	Soak                       float64
}

// Read parses the environment.
func Read() (Values, error) {
	v := Values{Seed: DefaultSeed, Out: os.Getenv(Out), Target: os.Getenv(Target), Until: os.Getenv(Until), Replay: os.Getenv(Replay)}
	v.Baseline = os.Getenv(Baseline)
	var err error
	if text := os.Getenv(Seed); text != "" {
		if v.Seed, err = strconv.ParseInt(text, 10, 64); err != nil {
			return v, fmt.Errorf("%s is %q, want a whole number that fits in 64 bits", Seed, text)
		}
	}
	if text := os.Getenv(Budget); text != "" {
		if v.Budget, err = time.ParseDuration(text); err != nil || v.Budget <= 0 {
			return v, fmt.Errorf("%s is %q, want a positive duration such as 30s", Budget, text)
		}
	}
	if text := os.Getenv(Soak); text != "" {
		if v.Soak, err = strconv.ParseFloat(text, 64); err != nil {
			return v, fmt.Errorf("%s is %q, want a number such as 0.01", Soak, text)
		}
	}
	if v.InProcess, err = flag(InProcess); err != nil {
		return v, err
	}
	v.List, err = flag(List)
	return v, err
}

func flag(name string) (bool, error) {
	text := os.Getenv(name)
	on, err := strconv.ParseBool(text)
	if err != nil && text != "" {
		return false, fmt.Errorf("%s is %q, want 1 or 0", name, text)
	}
	return on, nil
}

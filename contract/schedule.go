package contract

// A Schedule is the order in which a scenario's goroutines run, one at a time. In
// the zero one, each runs until it blocks, and those that are ready take turns.
type Schedule struct {
	// Seed decides which case a select takes, the order of a map and of timers that
	// are due together, what math/rand returns, and where the Strategy pauses.
	Seed uint32
	// Strategy, if set, chooses the pauses.
	Strategy Strategy
	// Pauses lists them otherwise. A search shrinks a Strategy to the few that matter.
	Pauses []Pause
}

// A Strategy is a way to choose pauses from a seed.
type Strategy string

const (
	// Sites picks a few lines of the target, and pauses most goroutines that come there.
	Sites Strategy = "sites"
	// POS is partial order sampling: each operation gets a random priority.
	POS Strategy = "pos"
	// PCT gives each goroutine a priority and seldom changes it, so one can stand still for long.
	PCT Strategy = "pct"
)

// A Pause is a forced switch: a goroutine stops until all the others have blocked.
type Pause struct {
	// File is the last element of a path. With a Line of 0 it is "harness", for a
	// goroutine that is about to make a call or to return from a hook, or "timer".
	File string
	Line int
	// Visit counts, from 1, the times that a goroutine was there while another could run.
	Visit int
	// Sleep says that it stops until the others have blocked, and the next timer in
	// reach has fired; see Spec.MaxDelay. Its Visit counts the times that a goroutine
	// was there while such a timer was set or another could run.
	Sleep bool
}

// IsZero reports whether s is the zero schedule.
func (s Schedule) IsZero() bool { return s.Seed == 0 && s.Strategy == "" && len(s.Pauses) == 0 }

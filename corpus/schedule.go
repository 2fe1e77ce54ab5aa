package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shakedown/shakedown/contract"
)

// A Schedule is a [contract.Schedule] as text.
type Schedule struct {
	// Order holds the "seed" and the "strategy", either of which may be left out.
	Order Values `json:"order,omitempty"`
	// Each pause has "at", as in "pool.go:41", and a "visit". With "until" set to
	// "timer", the goroutine sleeps.
	Pauses []Values `json:"pauses,omitempty"`
}

func encodeSchedule(s contract.Schedule) *Schedule {
	if s.IsZero() {
		return nil
	}
	out := &Schedule{Order: Values{"seed": strconv.FormatUint(uint64(s.Seed), 10)}}
	if s.Strategy != "" {
		out.Order["strategy"] = string(s.Strategy)
	}
	for _, p := range s.Pauses {
		pause := Values{"at": p.File, "visit": strconv.Itoa(p.Visit)}
		if p.Line > 0 {
			pause["at"] += ":" + strconv.Itoa(p.Line)
		}
		if p.Sleep {
			pause["until"] = "timer"
		}
		out.Pauses = append(out.Pauses, pause)
	}
	return out
}

func (s *Schedule) decode() (out contract.Schedule, err error) {
	if s == nil {
		return out, nil
	}
	if err := s.Order.only("seed", "strategy"); err != nil {
		return out, fmt.Errorf("schedule: %w", err)
	}
	seed, err := strconv.ParseUint(cmp.Or(s.Order["seed"], "0"), 10, 32)
	out.Seed, out.Strategy = uint32(seed), contract.Strategy(s.Order["strategy"])
	strategies := []string{string(contract.Sites), string(contract.POS), string(contract.PCT)}
	switch {
	case err != nil:
		return out, fmt.Errorf("schedule: the seed is %.40q, want a whole number from 0 to %d", s.Order["seed"], uint32(math.MaxUint32))
	case out.Strategy != "" && !slices.Contains(strategies, string(out.Strategy)):
		return out, fmt.Errorf("schedule: %w", unknown("strategy", string(out.Strategy), strategies))
	case out.Strategy != "" && len(s.Pauses) > 0:
		return out, fmt.Errorf("schedule: it has pauses and the strategy %q, want only one of the two", out.Strategy)
	}
	for i, values := range s.Pauses {
		pause, err := values.pause()
		if err != nil {
			return out, fmt.Errorf("schedule: pause %d: %w", i+1, err)
		}
		out.Pauses = append(out.Pauses, pause)
	}
	return out, nil
}

func (v Values) pause() (p contract.Pause, err error) {
	if err := v.only("at", "visit", "until"); err != nil {
		return p, err
	}
	p.File, p.Sleep = v["at"], v["until"] != ""
	if i := strings.LastIndex(p.File, ":"); i > 0 {
		p.Line, err = strconv.Atoi(p.File[i+1:])
		p.File = p.File[:i]
	}
	if err != nil || p.Line < 1 && v["at"] != "harness" && v["at"] != "timer" {
		return p, fmt.Errorf(`"at" is %.80q, want a file and a line such as "pool.go:41", "harness" or "timer"`, v["at"])
	}
	if p.Visit, err = strconv.Atoi(v["visit"]); err != nil || p.Visit < 1 {
		return p, fmt.Errorf(`"visit" is %.40q, want a whole number from 1`, v["visit"])
	}
	if p.Sleep && v["until"] != "timer" {
		return p, fmt.Errorf(`"until" is %.40q, want "timer" or nothing`, v["until"])
	}
	return p, nil
}

// only returns an error if v has a name that is not among the known.
func (v Values) only(known ...string) error {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if !slices.Contains(known, name) {
			return unknown("field", name, known)
		}
	}
	return nil
}

// format lays it out with one pause to a line.
func (s *Schedule) format() string {
	text := `{"order": {` + strings.Join(s.Order.members(), ", ") + "}"
	if len(s.Pauses) == 0 {
		return text + "}"
	}
	var lines []string
	for _, p := range s.Pauses {
		lines = append(lines, "    {"+strings.Join(p.members(), ", ")+"}")
	}
	return text + ", \"pauses\": [\n" + strings.Join(lines, ",\n") + "\n  ]}"
}

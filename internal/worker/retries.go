package worker

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/shrink"
)

// MaxListed is the most pauses that are worth a line each in a saved file.
const MaxListed = 64

// Retries has a given scenario played under other schedules until it fails. The
// zero value plays it once.
type Retries struct {
	// Tries and Work are the most that may be spent.
	Tries int
	Work  time.Duration
	Seed  uint64
	// Same keeps to the scenario's own schedule.
	Same bool
	// Fewer, if set, tries only so many of its pauses at a time.
	Fewer int
	// Known names the invariants that do not count as failing.
	Known []string
}

// Schedule returns that of one try. The first is the given one, and half of the
// others pause on the same lines.
func (r Retries) Schedule(given contract.Schedule, try int64) contract.Schedule {
	rng := rand.New(rand.NewPCG(r.Seed, uint64(try)))
	switch n := len(given.Pauses); {
	case r.Fewer > 0:
		return shrink.Nearby(rng, given, r.Fewer)
	case try == 0 || r.Same:
		return given
	case try%2 == 0 && n > 0 && n <= MaxListed:
		return shrink.Nearby(rng, given, n)
	}
	return play.DrawSchedule(rng)
}

// retry answers a request for a given scenario.
func (l *Local) retry(s contract.Scenario, again Retries, opts play.Options) (resp Response) {
	counts := func(f play.Finding) bool {
		return f.Invariant == play.TestEnded || (opts.Until == "" || f.Invariant == opts.Until) && !slices.Contains(again.Known, f.Invariant)
	}
	for given := s.Schedule; ; {
		if l.starting != nil {
			l.starting(resp.Next)
		}
		s.Schedule = again.Schedule(given, resp.Next)
		out := l.Play(s, opts)
		resp.Next++
		spent := resp.Next >= int64(again.Tries) || resp.Tally.Work+out.Work >= again.Work
		if spent || out.Stall != nil || out.Refusal != "" || out.Leftovers >= play.MaxLeftovers || slices.ContainsFunc(out.Findings, counts) {
			resp.Outcome = out
			return resp
		}
		resp.Tally.Add(l.plan, out)
	}
}

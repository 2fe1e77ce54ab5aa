package drive

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

// A long search is cut into rounds. Each starts its tests anew, so that memory
// stays flat even if a target leaks, and learns from the last where time is needed.
const (
	wantedRounds = 8
	// These bound the time of one target in a round that is shared evenly.
	minTurn, maxTurn = 10 * time.Second, 10 * time.Minute
)

// seedStride is more than any seed that the command draws, so that the shards and
// rounds of one such seed never meet those of another.
const seedStride = 1_000_000_000

// teamStride keeps the seeds of the members of a [team] apart in the same way.
const teamStride = 1_000_000 * seedStride

// A Shard is one of the parts of a search, from 0. The zero value is all of it.
type Shard struct{ Index, Count int }

// seed returns the seed of a round, which no other round or shard has.
func (s Shard) seed(base int64, round int) int64 {
	return base + seedStride*(int64(round)*int64(max(s.Count, 1))+int64(s.Index))
}

// roundLength returns the time for the next round, and whether it is the last.
func roundLength(budget, left time.Duration, jobs, cores int) (_ time.Duration, last bool) {
	turns := time.Duration((jobs + cores - 1) / cores)
	length := min(max(budget/wantedRounds, minTurn*turns), maxTurn*turns)
	if left < 2*length {
		return left, true
	}
	return length, false
}

// rounds runs the jobs until the budget is spent. The first round is shared evenly
// since nothing is known yet, and the last because that is how it ends on time.
func (s *search) rounds(ctx context.Context) {
	for len(s.runnable) > 0 && ctx.Err() == nil {
		began := time.Now()
		length, last := roundLength(s.Budget, s.Budget-began.Sub(s.start), len(s.runnable), cores())
		var planned []time.Duration
		if s.round > 0 && !last {
			planned = s.planByNeed(length)
		}
		parallel(ctx, len(s.runnable), func(n int) {
			left := s.Budget - time.Since(s.start)
			switch {
			case s.Budget == 0:
				s.runJob(ctx, s.runnable[n], 0)
			case s.round > 0 && left < minShare:
			case planned != nil:
				s.runJob(ctx, s.runnable[n], min(planned[n], left))
			default:
				s.runJob(ctx, s.runnable[n], share(max(length, 1), time.Since(began), len(s.runnable)-n, cores()))
			}
		})
		if last || ctx.Err() != nil {
			return
		}
		s.nextRound()
	}
}

// nextRound leaves out the jobs that more time would not help.
func (s *search) nextRound() {
	s.round, s.done = s.round+1, 0
	copy(s.earlier, s.reports)
	over := func(i int) bool { return s.exhausted[i] }
	s.runnable, s.fuzzed = slices.DeleteFunc(s.runnable, over), slices.DeleteFunc(s.fuzzed, over)
}

// planByNeed puts the jobs in order of need, and returns the time for each.
func (s *search) planByNeed(length time.Duration) []time.Duration {
	slices.SortStableFunc(s.runnable, func(a, b int) int { return cmp.Compare(need(s.reports[b]), need(s.reports[a])) })
	var needs []float64
	for _, i := range s.runnable {
		needs = append(needs, need(s.reports[i]))
	}
	return apportion(length, needs, cores())
}

// need weighs a target by the checks of its rarest unbroken invariant: 1 for none,
// a quarter for a thousand, a seventh for a million. It falls so slowly in order
// that an invariant which cannot be reached does not starve the other targets.
func need(r *report.Report) float64 {
	rarest := int64(math.MaxInt64)
	for _, res := range r.With(contract.Held, contract.NotExercised, contract.Inconclusive) {
		rarest = min(rarest, res.Checks)
	}
	return 1 / (1 + math.Log10(1+float64(rarest)))
}

// apportion divides a round on all cores by needs, which are in falling order. No
// job can use more than the round's length, so what is over goes to the rest.
func apportion(length time.Duration, needs []float64, cores int) []time.Duration {
	var total float64
	for _, n := range needs {
		total += n
	}
	left := float64(length) * float64(cores)
	var times []time.Duration
	for _, n := range needs {
		t := min(left*n/max(total, n), float64(length))
		times, left, total = append(times, max(time.Duration(t), minShare)), left-t, total-n
	}
	return times
}

// ownSeed reports whether job i took its seed from its code, and warns if that matters.
func (s *search) ownSeed(i int, r *report.Report) bool {
	own := !s.jobs[i].fuzzed() && len(r.Results) > 0 && r.Targets[0].Error == "" && r.Seed != s.Shard.seed(s.Seed, s.round)
	if own && (s.Shard.Count > 1 || s.Budget > 0) {
		t := s.jobs[i].target
		s.head.Warnings = append(s.head.Warnings, fmt.Sprintf(
			"%s %s sets the seed %d for %s, so it gets one round, and every shard searches the same scenarios", t.Package, t.Test, r.Seed, t.Name))
	}
	return own
}

// withEarlier adds the earlier rounds of job i to its report of this round.
func (s *search) withEarlier(i int, r *report.Report) *report.Report {
	s.driver.relocate(r)
	if s.round == 0 {
		return r
	}
	// Merge counts one seed's work once, so each side says which round it ends with.
	before, now := *s.earlier[i], *r
	before.Seed, now.Seed = s.Shard.seed(s.Seed, s.round-1), s.Shard.seed(s.Seed, s.round)
	return merged(&before, &now)
}

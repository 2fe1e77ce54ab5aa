package search

import (
	"math/bits"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sim"
)

// Go gives an input ten seconds, and its instrumented build is slower than the
// estimates by a factor that only measuring tells.
const (
	// longTime is the real time that a long scenario is allowed.
	longTime       = 600 * time.Millisecond
	shortAllowance = 500 * time.Microsecond
	// mostEarned bounds the credit that short scenarios earn. What the seeds have left of
	// the first credit is cut down to it after pastSeeds inputs.
	mostEarned, pastSeeds = 2 * longTime, 1000
	// Inputs of one scale that cost costlyFactor times as much as the others
	// get one part in costlyShare of the CPU time, or leastShare if that is more.
	costlyFactor, costlyShare = 30, 10
	leastShare                = 250 * time.Millisecond
)

// A pacer shares a fuzzing worker's time, so that the few mutations that hit a
// repeat count or a huge size cannot starve all the others.
type pacer struct {
	// pinned says that the user chose the configurations, so none is put off.
	pinned bool
	// credit is the real time that long scenarios may still take. Short ones earn it.
	credit time.Duration
	// real is the time that scenarios have taken, and estimated their work.
	real, estimated time.Duration
	// byScale and all count CPU time, so that a busy machine makes no input look costly.
	// They leave out refused scenarios, and loops that were played on credit.
	byScale map[scale]cost
	all     cost
}

// A scale is the largest whole number in a scenario, to the nearest power of two.
type scale struct {
	field *contract.Field
	bits  int
}

type cost struct {
	inputs int64
	time   time.Duration
}

func (c cost) plus(cpu time.Duration) cost { return cost{c.inputs + 1, c.time + cpu} }
func (c cost) mean() time.Duration         { return c.time / time.Duration(c.inputs) }

// newPacer takes the value of -fuzztime: a duration, 0s for none, or a count.
func newPacer(fuzztime string, pinned bool) *pacer {
	return &pacer{
		pinned: pinned, credit: firstCredit(fuzztime), byScale: map[scale]cost{},
		real: 100 * time.Millisecond * sim.Slowdown, estimated: 10 * time.Millisecond,
	}
}

// firstCredit is for the long seeds, which Go plays only once: a quarter of a timed run, within bounds.
func firstCredit(fuzztime string) time.Duration {
	const least, most = mostEarned, 16 * longTime
	switch limit, err := time.ParseDuration(fuzztime); {
	case err != nil:
		return least
	case limit == 0:
		return most
	default:
		return min(max(limit/4, least), most)
	}
}

// mayRunLong reports whether s can be played on credit. What takes long to show is a small loop.
func mayRunLong(s contract.Scenario) bool { return s.Size() <= 10 }

// allowance returns the work that s may do.
func (p *pacer) allowance(s contract.Scenario) time.Duration {
	if p.credit <= 0 || !mayRunLong(s) {
		return shortAllowance
	}
	return max(shortAllowance, time.Duration(float64(longTime)*float64(p.estimated)/float64(p.real)))
}

// overspent reports whether inputs of the scale of s are costly, and have had their share
// for now. An allowance cannot bound them: one step, or the recovery, may take all the time.
func (p *pacer) overspent(s contract.Scenario) bool {
	own := p.byScale[p.scaleOf(s)]
	others := cost{p.all.inputs - own.inputs, p.all.time - own.time}
	return own.time > max(p.all.time/costlyShare, leastShare) && others.inputs > 0 && own.mean() > costlyFactor*others.mean()
}

// charge records that s was played with the allowance, and took so much real time and CPU time.
func (p *pacer) charge(s contract.Scenario, allowance time.Duration, out *play.Outcome, took, cpu time.Duration) {
	p.real, p.estimated = p.real+took, p.estimated+out.Work
	long := allowance > shortAllowance && out.Work > 2*shortAllowance
	if long {
		p.credit -= took
	} else if p.credit < mostEarned {
		p.credit += took
	}
	if p.all.inputs > pastSeeds {
		p.credit = min(p.credit, mostEarned)
	}
	looped := long && out.Steps > int64(s.Size())+1 // the recovery is a step too
	if !looped && out.Refusal == "" {
		key := p.scaleOf(s)
		p.byScale[key], p.all = p.byScale[key].plus(cpu), p.all.plus(cpu)
	}
}

func (p *pacer) scaleOf(s contract.Scenario) scale {
	if p.pinned {
		s.Config = nil
	}
	return largest(scale{}, s.Config, s.Steps)
}

// largest returns the greatest of known and the scales in args and steps.
func largest(known scale, args contract.Args, steps []contract.Step) scale {
	for _, a := range args {
		if n := bits.Len64(uint64(max(a.Raw, 0))); a.Field.Kind == contract.KindInt && n > known.bits {
			known = scale{a.Field, n}
		}
	}
	for _, step := range steps {
		known = largest(known, step.Args, step.Steps)
	}
	return known
}

//go:build linux

package bench

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/time/rate"
	"pgregory.net/rapid"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/corpus"
)

// A limiter builds the code under test, and returns its AllowN.
type limiter func(perSecond float64, burst int) func(time.Time, int) bool

func xTime(perSecond float64, burst int) func(time.Time, int) bool {
	return rate.NewLimiter(rate.Limit(perSecond), burst).AllowN
}

func (l limiter) target() limitertest.Target {
	return limitertest.Target{Name: "limiter", New: func(c limitertest.Config) (limitertest.Ops, error) {
		return limitertest.Ops{AllowN: l(c.Rate, c.Burst)}, nil
	}}
}

// buckets holds a limiter between two ideal ones, a millionth faster and slower.
type buckets struct {
	allowN             func(time.Time, int) bool
	every              time.Duration
	burst              int
	now                time.Time
	least, most, slack float64 // in tokens; slack is worth 2ns
}

func (l limiter) buckets(every time.Duration, burst int) *buckets {
	return &buckets{
		allowN: l(1e9/float64(every), burst), every: every, burst: burst, now: time.Unix(1e9, 0),
		least: float64(burst), most: float64(burst), slack: 2 / float64(every),
	}
}

func (b *buckets) allow(n int) error {
	tokens := float64(n)
	if !b.allowN(b.now, n) {
		if b.least >= tokens {
			return fmt.Errorf("violated: refused %d with %g owed", n, b.least)
		}
		return nil
	}
	if b.most+b.slack < tokens {
		return fmt.Errorf("violated: admitted %d with %g left", n, b.most)
	}
	b.least, b.most = b.least-tokens-b.slack, b.most-tokens
	return nil
}

func (b *buckets) sleep(d time.Duration) {
	b.now = b.now.Add(d)
	earned := float64(d) / float64(b.every)
	b.least = min(b.least+earned*(1-1e-6), float64(b.burst))
	b.most = min(b.most+earned*(1+1e-6), float64(b.burst))
}

var (
	intervals = [...]time.Duration{time.Second, 3 * time.Second, time.Millisecond, 100 * time.Millisecond, time.Minute}
	bursts    = [...]int{1, 2, 3, 10}
	quarters  = [...]time.Duration{4, 1, 2, 8, 40} // of an interval, to sleep
)

func (b *buckets) do(action, arg int) error {
	if action == 0 {
		return b.allow([...]int{1, 1, b.burst, b.burst + 1}[arg])
	}
	b.sleep(b.every*quarters[arg/3]/4 + time.Duration(arg%3-1))
	return nil
}

func (b *buckets) finish() error {
	b.sleep(b.every * time.Duration(b.burst+2))
	return b.allow(b.burst)
}

func (l limiter) ordinary() work {
	m := machine{
		configs: len(intervals) * len(bursts),
		actions: []action{{"allow", 4}, {"sleep", 3 * len(quarters)}},
		start:   func(c int) model { return l.buckets(intervals[c/len(bursts)], bursts[c%len(bursts)]) },
	}
	return work{"limiter-ordinary", []harness{
		{"shakedown", 0, func(t *testing.T, in trial) tally { return search(t, in, ordinary(t, l.target())) }},
		{"bare", 0.4, m.bare},
		{"rapid", 0, m.rapid},
		{"gopter", 0, m.gopter},
	}}
}

// repeatOf is steady traffic, in so many steps.
func repeatOf(steps int64) corpus.Scenario {
	return corpus.Scenario{
		Config: corpus.Values{"rate": "1/3s", "burst": "1"},
		Steps: []corpus.Step{{Do: "repeat", Times: steps / 2, Steps: []corpus.Step{
			{Do: "allow-n"}, {Do: "sleep", Args: corpus.Values{"for": "10s"}},
		}}},
	}
}

// steady plays the steps of repeatOf, one for each call of do.
type steady struct {
	*buckets
	asked bool
}

func (s *steady) do(_, _ int) error {
	s.asked = !s.asked
	if s.asked {
		return s.allow(1)
	}
	s.sleep(10 * time.Second)
	return nil
}

func (l limiter) repeats() work {
	const steps = 100_000
	loop := func() error {
		b := l.buckets(3*time.Second, 1)
		for range steps / 2 {
			if err := b.allow(1); err != nil {
				return err
			}
			b.sleep(10 * time.Second)
		}
		return nil
	}
	m := machine{
		configs: 1,
		actions: []action{{"next", 1}},
		start:   func(int) model { return &steady{buckets: l.buckets(3*time.Second, 1)} },
	}
	// These two record every step, and only get slower as scenarios grow.
	short := func(run func(*testing.T, trial) tally) func(*testing.T, trial) tally {
		return func(t *testing.T, in trial) tally { in.length = 100; return run(t, in) }
	}
	return work{"limiter-repeats", []harness{
		{"shakedown", 0, func(t *testing.T, in trial) tally { return search(t, in, only(t, l.target(), repeatOf(steps))) }},
		{"bare", 0.5, func(t *testing.T, _ trial) tally {
			must(t, loop())
			return tally{steps: steps, scenarios: 1}
		}},
		{"rapid-actions", 4, short(m.rapid)},
		// One who knows what to look for writes the loop inside the property.
		{"rapid-loop", 0, func(t *testing.T, in trial) (n tally) {
			checkRapid(t, in, func(t *rapid.T) {
				must(t, loop())
				n.steps, n.scenarios = n.steps+steps, n.scenarios+1
			})
			return n
		}},
		{"gopter", 0, short(m.gopter)},
	}}
}

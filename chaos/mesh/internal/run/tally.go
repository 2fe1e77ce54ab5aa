package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A tally counts the requests of one stretch of the run. A bound on a quantile
// needs only the count of those over it, so the judgement is exact and no
// request is kept.
type tally struct {
	bounds               []spec.Latency
	sent, failed, unsent int64
	served               map[string]int64
	lastErr              error
	// timed leaves out the quick failures, which would flatter the latency.
	timed   int64
	slow    []int64 // for each of bounds
	slowest time.Duration
	times   histogram // only for show
}

func newTally(bounds []spec.Latency) *tally {
	return &tally{bounds: bounds, served: map[string]int64{}, slow: make([]int64, len(bounds)), times: histogram{}}
}

func (t *tally) add(namespace string, took time.Duration, err error) {
	t.sent++
	if err == nil {
		t.served[namespace]++
	} else {
		t.failed, t.lastErr = t.failed+1, err
	}
	if timedOut := errors.Is(err, errTimedOut); err == nil || timedOut {
		t.timed, t.slowest = t.timed+1, max(t.slowest, took)
		t.times.add(took)
		for i, bound := range t.bounds {
			if timedOut || took > bound.Max {
				t.slow[i]++
			}
		}
	}
}

// sum adds up what the bounds need.
func sum(stretches []*tally) *tally {
	all := newTally(stretches[0].bounds)
	for _, t := range stretches {
		all.sent, all.failed, all.unsent = all.sent+t.sent, all.failed+t.failed, all.unsent+t.unsent
		all.timed, all.slowest = all.timed+t.timed, max(all.slowest, t.slowest)
		all.lastErr = cmp.Or(t.lastErr, all.lastErr)
		for i, n := range t.slow {
			all.slow[i] += n
		}
		for class, n := range t.times {
			all.times[class] += n
		}
	}
	return all
}

var errAborted = errors.New("aborted")

// A guard applies the abort conditions on requests.
type guard struct {
	spec.Abort
	begun   bool
	since   time.Duration
	inARow  int
	buckets []bucket // the window, in twentieths
}

type bucket struct {
	from         time.Duration
	sent, failed int64
}

// add counts a request, and returns the reason to abort, if there is one.
func (g *guard) add(now time.Duration, failed bool) error {
	if !g.begun {
		g.begun, g.since = true, now
	}
	g.buckets = slices.DeleteFunc(g.buckets, func(b bucket) bool { return now-b.from > g.Window })
	if n := len(g.buckets); n == 0 || now-g.buckets[n-1].from >= g.Window/20 {
		g.buckets = append(g.buckets, bucket{from: now})
	}
	last := &g.buckets[len(g.buckets)-1]
	last.sent++
	if !failed {
		g.inARow = 0
		return nil
	}
	last.failed++
	g.inARow++
	if g.ConsecutiveFailures > 0 && g.inARow >= g.ConsecutiveFailures {
		return fmt.Errorf("%w: %d requests in a row failed", errAborted, g.inARow)
	}
	if good, sent := g.recent(); now-g.since >= g.Window && good < atLeast(g.SuccessRateBelow, sent) {
		return fmt.Errorf("%w: %d of the %d requests of the last %s succeeded, which is below %s",
			errAborted, good, sent, human.Duration(g.Window), percent(g.SuccessRateBelow))
	}
	return nil
}

func (g *guard) recent() (good, sent int64) {
	for _, b := range g.buckets {
		good, sent = good+b.sent-b.failed, sent+b.sent
	}
	return good, sent
}

package limitertest

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

const maxHistory = 200

// A history is the start of a scenario, kept so that a wrong refusal can be tried
// again without the refusals that came before it, or a wrong answer without other keys.
type history struct {
	requests []request
	refusals int
	// partial says that it no longer holds all that happened.
	partial bool
}

// spareHistory is room for a history, which costs more to allocate than to fill. A sync.Pool
// would not keep it from one scenario to the next.
var spareHistory atomic.Pointer[[maxHistory]request]

func (h *history) remember(req request) {
	if req.n > 0 && !req.admitted {
		h.refusals++
	}
	if h.partial = h.partial || len(h.requests) == maxHistory; !h.partial {
		h.requests = append(h.requests, req)
	}
}

// blameRefusals replays the scenario on a second limiter, leaving out what was
// refused. If that one admits last, the refusals were not free.
func (d *driver) blameRefusals(last request) bool {
	if d.refusals == 0 || d.partial || d.blamed != nil {
		return false
	}
	requests := slices.DeleteFunc(slices.Clone(d.requests), func(req request) bool { return req.n > 0 && !req.admitted })
	requests = append(requests, last)
	answers := d.replay(requests)
	if answers == nil || slices.Contains(answers, false) {
		return false
	}
	var got, want []string
	for _, req := range requests {
		answer := func(admitted bool) string {
			return fmt.Sprintf("allow %d at %s: %t", req.n, human.Duration(req.at), admitted)
		}
		if req.n > 0 {
			got, want = append(got, answer(req.admitted)), append(want, answer(true))
		}
	}
	return !d.run.Equal(refusalIsFree, "its answers differ from those of a limiter that never saw the refused requests", got, want)
}

// replay returns a second limiter's answers to the requests, or nil if none can be built.
// That takes as long as they did, so it is done once for a history.
func (d *driver) replay(requests []request) (answers []bool) {
	d.partial = true
	d.run.Settle()
	defer func() { d.now = d.run.Now() }()
	if window := d.config.Window(); d.Policy != TokenBucket && window > 0 {
		d.run.Sleep((window - d.run.Now()%window) % window) // its windows may go by the clock
	}
	twin, err := d.New(d.config)
	if err != nil {
		return nil
	}
	if twin.Close != nil {
		defer d.run.Go(twin.Close)
	}
	start, began := time.Now(), d.run.Now()
	for _, req := range requests {
		d.run.Sleep(began + req.at - d.run.Now())
		if req.n == 0 {
			twin.SetRate(start.Add(req.at), req.rate)
			continue
		}
		answers = append(answers, d.call(req, &twin, start))
	}
	return answers
}

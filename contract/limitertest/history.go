package limitertest

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/internal/human"
)

const maxHistory = 200

// A history is the start of a scenario, kept so that a wrong refusal can be tried
// again without the refusals that came before it.
type history struct {
	requests []request
	refusals int
	// partial says that it no longer holds all that happened.
	partial bool
}

// spare is room for a history, which costs more to allocate than to fill. A sync.Pool
// would not keep it from one scenario to the next.
var spare atomic.Pointer[[maxHistory]request]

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
	if d.refusals == 0 || d.partial || d.suspect != nil {
		return false
	}
	d.partial = true
	d.run.Settle()
	twin, err := d.New(d.config)
	if err != nil {
		return false
	}
	if twin.Close != nil {
		defer d.run.Go(twin.Close)
	}
	var got, want []string
	start, began := time.Now(), d.run.Now()
	defer func() { d.now = d.run.Now() }()
	for i, req := range append(d.requests, last) {
		isLast := i == len(d.requests)
		if req.n > 0 && !req.admitted && !isLast {
			continue
		}
		d.run.Sleep(began + req.at - d.run.Now())
		if req.n == 0 {
			twin.SetRate(start.Add(req.at), req.rate)
			continue
		}
		if !d.call(req, &twin, start) {
			return false
		}
		answer := func(admitted bool) string {
			return fmt.Sprintf("allow %d at %s: %t", req.n, human.Duration(req.at), admitted)
		}
		got, want = append(got, answer(req.admitted)), append(want, answer(true))
	}
	return !d.run.Equal(refusalIsFree, "its answers differ from those of a limiter that never saw the refused requests", got, want)
}

package limitertest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A menu gathers what a target could declare.
type menu struct {
	target Target
	list   []contract.Declaration
}

// offer adds a line, unless it changes nothing or contradicts the pinned Configs.
func (m *menu) offer(changes bool, line, givesUp string, set func(*Target)) {
	if !changes {
		return
	}
	d := contract.Declare(m.target, line, givesUp, set)
	if _, err := d.Target.Spec(); err == nil {
		m.list = append(m.list, d)
	}
}

func (t *Target) declarations() []contract.Declaration {
	m := menu{target: *t}
	m.offer(!t.ReadsClock, "ReadsClock: true,", "Steady traffic is kept up for a fifth as many periods.",
		func(t *Target) { t.ReadsClock = true })
	m.offer(t.Extremes, "Extremes: false,", "Absurd rates and requests are not tried.",
		func(t *Target) { t.Extremes = false })
	m.offer(t.StaleClock, "StaleClock: false,", "Timestamps are not given out of order.",
		func(t *Target) { t.StaleClock = false })
	m.offer(!t.takesInterval(), "TakesInterval: true,", "A rate of zero, or with no interval of whole nanoseconds, is not tried.",
		func(t *Target) { t.TakesInterval = true })
	m.offer(!t.StartsEmpty, "StartsEmpty: true,", "A new limiter need not admit anything until it has earned it.",
		func(t *Target) { t.StartsEmpty = true })
	m.offer(!t.AdmitsOversize, "AdmitsOversize: true,", "No request is for more than the burst.",
		func(t *Target) { t.AdmitsOversize = true })
	m.offer(t.cancels() && t.Policy == Pacer, "PacerCancels: false,", "Wait need not return when its context ends.",
		func(t *Target) { t.PacerCancels = false })
	m.offer(t.cancels() && t.Policy != Pacer, "IgnoresContext: true,", "Wait need not return when its context ends.",
		func(t *Target) { t.IgnoresContext = true })
	m.keyLimits()
	m.noBurst()
	m.policies()
	m.offer(!t.SingleCaller, "SingleCaller: true,", "No two requests are made at once, unless they are Waits.",
		func(t *Target) { t.SingleCaller = true })
	m.margins()
	return m.list
}

// noBurst is disproved by a limiter that admits a burst, in whichever way it can be asked. A pacer need not.
func (m *menu) noBurst() {
	const size = 3
	before := len(m.list)
	m.offer(!m.target.NoBurst, "NoBurst: true,", "No burst above 1 is tried.", func(t *Target) { t.NoBurst = true })
	if len(m.list) == before || m.target.Policy == Pacer {
		return
	}
	proof := &m.list[before].Disproof
	proof.Config = Config{Rate: 0.1, Burst: size}.args()
	for _, ask := range []*contract.Op{opAllowN, opAllow, opWait} {
		proof.Steps = append(proof.Steps, opSleep.With(length.Is(10*time.Minute)), contract.Repeat(size, ask.With()))
	}
}

// keyLimits offers the sizes that tables have. Any that is no larger than the real one works.
func (m *menu) keyLimits() {
	for _, most := range []int{10_000, 4096, 1000, 500, 100, 50, 10, 2, 1} {
		m.offer(m.target.MaxKeys == 0 || most < m.target.MaxKeys, fmt.Sprintf("MaxKeys: %d,", most),
			fmt.Sprintf("A key may get a new burst once %s more have been used.", human.Count(int64(most))),
			func(t *Target) { t.MaxKeys = most })
	}
}

// policies leaves out TokenBucket, as a limiter that keeps it keeps all the others.
func (m *menu) policies() {
	for _, p := range []struct {
		Policy
		givesUp string
	}{
		{SteppedBucket, "A token may come up to one interval early, and a rate of zero is not tried."},
		{SlidingWindow, "An admission may count against others for up to two windows, and a rate of zero is not tried."},
		{FixedWindow, "Twice the burst may pass around the end of a window, and no token need come back until a window has passed."},
		{Pacer, "Only one call an interval need be admitted, one more than the burst may be, and Wait need not watch its context."},
	} {
		m.offer(m.target.Policy != p.Policy, fmt.Sprintf("Policy: limitertest.%v,", p.Policy), p.givesUp,
			func(t *Target) { t.Policy = p.Policy })
	}
}

// margins offers several sizes, so that the least which works is near what is needed.
func (m *menu) margins() {
	for _, s := range []struct {
		slack time.Duration
		text  string
	}{
		{time.Microsecond, "time.Microsecond"}, {time.Millisecond, "time.Millisecond"},
		{10 * time.Millisecond, "10 * time.Millisecond"}, {100 * time.Millisecond, "100 * time.Millisecond"}, {time.Second, "time.Second"},
	} {
		m.offer(s.slack > m.target.Slack, "Slack: "+s.text+",", "An answer may come "+human.Duration(s.slack)+" early or late.",
			func(t *Target) { t.Slack = s.slack })
	}
	for _, tolerance := range []float64{1e-5, 1e-4, 1e-3, 1e-2} {
		m.offer(tolerance > m.target.Tolerance, fmt.Sprintf("Tolerance: %v,", tolerance),
			fmt.Sprintf("The rate may be off by one part in %s.", human.Count(int64(1/tolerance+0.5))),
			func(t *Target) { t.Tolerance = tolerance })
	}
}

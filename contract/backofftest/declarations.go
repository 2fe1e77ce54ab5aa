package backofftest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// mostAttemptsOffered is the largest MaxAttempts that is tried as a declaration.
const mostAttemptsOffered = 20

// A namedDuration is a duration and its text in Go.
type namedDuration struct {
	value time.Duration
	text  string
}

func (t Target) declarations() (all []contract.Declaration) {
	offer := func(undeclared bool, line, givesUp string, set func(*Target)) {
		if undeclared {
			all = append(all, contract.Declare(t, line, givesUp, set))
		}
	}
	for n := 1; n <= mostAttemptsOffered; n++ {
		offer(t.MaxAttempts != n, fmt.Sprintf("MaxAttempts: %d,", n),
			fmt.Sprintf("It must give up after attempt %d, so no later delay is checked.", n), func(t *Target) { t.MaxAttempts = n })
	}
	offer(t.MaxAttempts != 0, "MaxAttempts: 0,", "It is held to no number of attempts.", func(t *Target) { t.MaxAttempts = 0 })
	offer(!t.CapBeforeJitter, "CapBeforeJitter: true,", "Jitter may take a delay past Max.", func(t *Target) { t.CapBeforeJitter = true })
	offer(t.CapBeforeJitter, "CapBeforeJitter: false,", "Delays at the cap need not be spread.", func(t *Target) { t.CapBeforeJitter = false })
	for mode, within := range []string{
		Symmetric:    "from d(1-Jitter) to d(1+Jitter)",
		Additive:     "from d to d(1+Jitter)",
		Full:         "from 0 to d",
		Subtractive:  "from d(1-Jitter) to d",
		Equal:        "from d/2 to d",
		AboveBase:    "from Base to d",
		Decorrelated: "from Base to three times the last delay",
	} {
		mode := JitterMode(mode)
		offer(t.JitterMode != mode, fmt.Sprintf("JitterMode: backofftest.%v,", mode),
			"With jitter, a delay d may be anything "+within+".", func(t *Target) { t.JitterMode = mode })
	}
	offer(!t.JitterCompounds, "JitterCompounds: true,", "Jitter adds up, so later delays may stray far from their nominal values.",
		func(t *Target) { t.JitterCompounds = true })
	offer(!t.OwnTimer, "OwnTimer: true,", "After slow attempts, others may follow with no delay.", func(t *Target) { t.OwnTimer = true })
	all = append(all, t.fixedFactors()...)
	for _, amount := range []float64{0.1, 0.2, 0.25, 0.5, 1} {
		offer(t.FixedJitter != amount, fmt.Sprintf("FixedJitter: %v,", amount),
			fmt.Sprintf("No Jitter but %v is tried, so no delay is checked exactly.", amount), func(t *Target) { t.FixedJitter = amount })
	}
	for _, d := range []namedDuration{
		{10 * time.Millisecond, "10 * time.Millisecond"}, {100 * time.Millisecond, "100 * time.Millisecond"},
		{250 * time.Millisecond, "250 * time.Millisecond"}, {time.Second, "time.Second"},
	} {
		offer(t.JitterDuration != d.value, "JitterDuration: "+d.text+",",
			fmt.Sprintf("Jitter may move every delay by %v, so none is checked exactly.", d.value), func(t *Target) { t.JitterDuration = d.value })
	}
	offer(!t.NoBudget, "NoBudget: true,", "No Budget is set, so none is checked.", func(t *Target) { t.NoBudget = true })
	offer(!t.NoJitter, "NoJitter: true,", "No Jitter is set, so none is checked.", func(t *Target) { t.NoJitter = true })
	offer(t.Extremes, "Extremes: false,", "Delays of over a year, or not in whole microseconds, are not tried.", func(t *Target) { t.Extremes = false })
	offer(t.ChecksConfig, "ChecksConfig: false,", "New may take any configuration, or refuse it.", func(t *Target) { t.ChecksConfig = false })
	offer(!t.NoContext, "NoContext: true,", "Retry is never cancelled.", func(t *Target) { t.NoContext = true })
	offer(!t.NoMax, "NoMax: true,", "No Max is set, so the delays may grow without limit.", func(t *Target) { t.NoMax = true })
	for _, d := range []namedDuration{{time.Microsecond, "time.Microsecond"}, {time.Millisecond, "time.Millisecond"}, {time.Second, "time.Second"}} {
		offer(t.Slack < d.value, "Slack: "+d.text+",",
			fmt.Sprintf("Each delay may be off by %v, which may compound.", d.value), func(t *Target) { t.Slack = d.value })
	}
	return all
}

func (t Target) fixedFactors() (all []contract.Declaration) {
	for _, fixed := range []float64{2, 1, 1.5, 1.6, 3} {
		if t.FixedFactor == fixed {
			continue
		}
		d := contract.Declare(t, fmt.Sprintf("FixedFactor: %v,", fixed), fmt.Sprintf("No Factor but %v is tried.", fixed),
			func(t *Target) { t.FixedFactor = fixed })
		// It takes two exact delays to show that it grows by a factor which is none of those.
		c := t.withBuiltIns(Config{Base: time.Minute, Max: time.Hour, Factor: 4})
		if c.Factor == 4 && c.Jitter == 0 && (t.MaxAttempts == 0 || t.MaxAttempts > 2) {
			d.Disproof = contract.Scenario{Config: c.args(), Steps: []contract.Step{contract.Repeat(2, opNext.With()), opRetry.With(failures.Is(2))}}
		}
		all = append(all, d)
	}
	return all
}

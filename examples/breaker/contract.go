// Package breaker shows how to write a contract of your own, for a circuit
// breaker. The contract is in contract.go, the code that it checks in
// breaker.go, and the two meet in breaker_test.go.
//
// A contract declares its settings, steps and invariants, and says how to play
// one scenario. Generating, shrinking, saving and reporting come with that.
package breaker

import (
	"errors"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// The settings, each with its plainest value and its range.
var (
	threshold = contract.Int("threshold", 1, 1, 10)
	cooldown  = contract.Duration("cooldown", time.Second, time.Millisecond, time.Hour)
)

// The steps. Sleeps are drawn on and around the cooldown without being asked.
var (
	length = contract.Duration("for", time.Second, 0, 24*time.Hour)

	succeed = &contract.Op{Name: "call-healthy"}
	fail    = &contract.Op{Name: "call-failing"}
	sleep   = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}}
)

// The invariants.
var (
	staysClosed = &contract.Invariant{
		Name:      "breaker.stays-closed",
		Guarantee: "Calls reach the service until threshold of them in a row have failed.",
	}
	shields = &contract.Invariant{
		Name:      "breaker.shields",
		Guarantee: "From then on, no call reaches the service within the cooldown of a failure.",
	}
	retries = &contract.Invariant{
		Name:      "breaker.retries",
		Guarantee: "Once the cooldown is over, a call reaches the service again.",
	}
)

var errDown = errors.New("the service is down")

// A Call calls a service through a breaker.
type Call func(service func() error) error

// Contract returns the target that checks the breakers that build makes.
func Contract(name string, build func(threshold int, cooldown time.Duration) Call) contract.Target {
	return &contract.Spec{
		Name:       name,
		Contract:   "breaker",
		Config:     []*contract.Field{threshold.Field, cooldown.Field},
		Ops:        []*contract.Op{succeed, fail, sleep},
		Invariants: []*contract.Invariant{staysClosed, shields, retries},
		Play: func(run contract.Run) {
			m := model{run: run, threshold: threshold.In(run.Config()), cooldown: cooldown.In(run.Config())}
			m.play(build(m.threshold, m.cooldown))
		},
	}
}

// A model is what the service has seen, from which the breaker's duty follows.
type model struct {
	run       contract.Run
	threshold int
	cooldown  time.Duration

	failures int           // in a row
	lastCall time.Duration // since the scenario began
}

func (m *model) play(call Call) {
	for step := range m.run.Steps() {
		switch step.Op {
		case succeed:
			m.try(call, nil)
		case fail:
			m.try(call, errDown)
		case sleep:
			m.run.Sleep(length.In(step.Args)) // in virtual time
		}
	}
	// Whatever has happened, a healthy service must get its traffic back.
	m.run.Sleep(m.cooldown)
	m.try(call, nil)
}

// try makes one call, to a service that gives this answer, and judges it.
func (m *model) try(call Call, answer error) {
	reached := false
	err := call(func() error {
		reached = true
		return answer
	})
	m.run.Note("", "call -> error %v", err)

	switch since := m.run.Now() - m.lastCall; {
	case m.failures < m.threshold:
		m.run.Check(staysClosed, reached, "turned away after %d of %d failures, want it let through", m.failures, m.threshold)
	case since < m.cooldown:
		m.run.Check(shields, !reached, "let through %v into a cooldown of %v, want it turned away", since, m.cooldown)
	default:
		m.run.Check(retries, reached, "turned away %v after the last failure, want it let through", since)
	}

	if reached {
		m.lastCall = m.run.Now()
		if m.failures++; answer == nil {
			m.failures = 0
		}
	}
}

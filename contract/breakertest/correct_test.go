package breakertest_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/breakertest"
)

// These breakers are all correct, each written a different way.

var errOpen = errors.New("the circuit is open")

// simple has a count and a time, and no state to tell a trial from any other call.
func simple(c breakertest.Config) (breakertest.Ops, error) {
	var mu sync.Mutex
	var failures int
	var retryAt time.Time
	return breakertest.Ops{Call: func(service func() error) error {
		mu.Lock()
		open := time.Now().Before(retryAt)
		mu.Unlock()
		if open {
			return errOpen
		}
		err := service()
		mu.Lock()
		defer mu.Unlock()
		failures++
		if err == nil {
			failures = 0
		}
		if failures >= c.Threshold {
			retryAt = time.Now().Add(c.Cooldown)
		}
		return err
	}}, nil
}

// pacing stays open, and lets a call through each cooldown until any call succeeds.
func pacing(c breakertest.Config) (breakertest.Ops, error) {
	var mu sync.Mutex
	var failures int
	var last time.Time
	return breakertest.Ops{Call: func(service func() error) error {
		mu.Lock()
		open := failures >= c.Threshold
		refused := open && time.Since(last) <= c.Cooldown
		if open && !refused {
			last = time.Now()
		}
		mu.Unlock()
		if refused {
			return errOpen
		}
		err := protect(service)
		mu.Lock()
		defer mu.Unlock()
		failures++
		if err == nil {
			failures = 0
		}
		if failures == c.Threshold {
			last = time.Now()
		}
		return err
	}}, nil
}

// rated looks at the last ten seconds as a call arrives, and lets one through each cooldown while it is open.
func rated(c breakertest.Config) (breakertest.Ops, error) {
	var mu sync.Mutex
	var open bool
	var last, lastSuccess time.Time
	var failures []time.Time
	admit := func() bool {
		mu.Lock()
		defer mu.Unlock()
		const window = 10 * time.Second
		failures = slices.DeleteFunc(failures, func(at time.Time) bool { return time.Since(at) > window })
		if !open && len(failures) >= c.Threshold && time.Since(lastSuccess) > window {
			open, last = true, time.Now()
		}
		if open && time.Since(last) > c.Cooldown {
			last = time.Now()
			return true
		}
		return !open
	}
	return breakertest.Ops{Call: func(service func() error) error {
		if !admit() {
			return errOpen
		}
		err := protect(service)
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			open, failures, lastSuccess = false, nil, time.Now()
		} else {
			failures = append(failures, time.Now())
		}
		return err
	}}, nil
}

// protect wraps the service's error, and makes one of its panic.
func protect(service func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	if err := service(); err != nil {
		return fmt.Errorf("the service: %w", err)
	}
	return nil
}

// A design says how a machine behaves.
type design struct {
	// countsLate takes any result for one of the present state.
	countsLate bool
	// keepsFailures has no success clear the count, and window has that much quiet do so.
	keepsFailures bool
	window        time.Duration
	// late is how long after the cooldown its timer fires.
	late time.Duration
	// fragile records nothing for a call that panics.
	fragile bool
}

// A machine is a breaker with three states, a timer for the cooldown, and permits for trials.
type machine struct {
	design
	breakertest.Config
	mu                           sync.Mutex
	open, halfOpen               bool
	era                          int
	failures, successes, permits int
	lastFailure                  time.Time
	timer                        *time.Timer
}

func (d design) build(c breakertest.Config) (breakertest.Ops, error) {
	m := &machine{design: d, Config: c}
	return breakertest.Ops{Call: m.call, Close: m.stop}, nil
}

func (m *machine) call(service func() error) error {
	era, ok := m.admit()
	if !ok {
		return errOpen
	}
	if m.fragile {
		return m.record(era, service())
	}
	result := make(chan error)
	go func() { result <- protect(service) }()
	return m.record(era, <-result)
}

func (m *machine) admit() (era int, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.open || m.halfOpen && m.permits == 0 {
		return 0, false
	}
	m.permits--
	return m.era, true
}

func (m *machine) record(era int, err error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.open || era != m.era && !m.countsLate:
	case err != nil:
		m.fail()
	case m.halfOpen && m.successes+1 == m.Successes:
		m.become(false, false)
	case m.halfOpen:
		m.successes++
		m.permits++
	case !m.keepsFailures:
		m.failures = 0
	}
	return err
}

func (m *machine) fail() {
	if m.window > 0 && time.Since(m.lastFailure) > m.window {
		m.failures = 0
	}
	m.failures++
	m.lastFailure = time.Now()
	if m.halfOpen || m.failures == m.Threshold {
		m.become(true, false)
		m.timer = time.AfterFunc(m.Cooldown+m.late, func() {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.become(false, true)
		})
	}
}

func (m *machine) become(open, halfOpen bool) {
	m.era++
	m.open, m.halfOpen = open, halfOpen
	m.failures, m.successes, m.permits = 0, 0, m.Trials
}

func (m *machine) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.timer != nil {
		m.timer.Stop()
	}
}

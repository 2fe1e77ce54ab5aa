package breaker

import (
	"errors"
	"sync"
	"time"
)

// ErrOpen is what a call gets while the breaker is open.
var ErrOpen = errors.New("the circuit is open")

// A Breaker stops calling a service for Cooldown once Threshold calls in a row
// have failed. It then tries again: a success closes it, a failure reopens it.
type Breaker struct {
	Threshold int
	Cooldown  time.Duration

	mu       sync.Mutex
	failures int
	retryAt  time.Time
}

// Call calls service and returns its error, or returns ErrOpen.
func (b *Breaker) Call(service func() error) error {
	if b.open() {
		return ErrOpen
	}
	err := service()
	b.record(err)
	return err
}

func (b *Breaker) open() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return time.Now().Before(b.retryAt)
}

func (b *Breaker) record(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil {
		b.failures = 0
	} else if b.failures++; b.failures >= b.Threshold {
		b.retryAt = time.Now().Add(b.Cooldown)
	}
}

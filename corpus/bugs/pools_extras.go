package bugs

import (
	"context"

	"github.com/shakedown/shakedown/contract/pooltest"
)

// A pool offers each of these operations only with the flaw that is in it.

func (p *pool) resize(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Size = n
}

func (p *pool) prewarm(ctx context.Context, _ string) error {
	p.mu.Lock()
	if p.slots > 0 || p.closed {
		p.mu.Unlock()
		return nil
	}
	p.slots++
	p.mu.Unlock()
	m, err := p.create(ctx)
	if err == nil {
		p.release(m)
	}
	return err
}

func (p *pool) stats(string) pooltest.Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := pooltest.Stats{Leases: int(p.leases.Load())}
	for _, m := range p.members {
		if m.leased {
			s.Active++
		} else {
			s.Idle++
		}
	}
	return s
}

package kube

import (
	"bytes"
	"context"
	"net/http"
	"sync"
)

// A pipe is the body of a response that is still being written. Writes never
// block, and a read waits on a channel, which lets a bubble's clock move.
type pipe struct {
	ctx     context.Context // the reader's
	onClose func()
	wake    chan struct{}

	mu  sync.Mutex
	buf bytes.Buffer
	err error // for the reader, once buf is empty
}

func newPipe(ctx context.Context, onClose func()) *pipe {
	return &pipe{ctx: ctx, onClose: onClose, wake: make(chan struct{}, 1)}
}

func (p *pipe) write(data []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil && p.ctx.Err() == nil {
		p.buf.Write(data)
		p.signal()
	}
}

// end has the reader get err after what was written. The first call counts.
func (p *pipe) end(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil {
		p.err = err
		p.signal()
	}
}

func (p *pipe) ended() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err != nil || p.ctx.Err() != nil
}

func (p *pipe) signal() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

func (p *pipe) Read(b []byte) (int, error) {
	for {
		if n, err := p.take(b); n > 0 || err != nil || len(b) == 0 {
			return n, err
		}
		select {
		case <-p.wake:
		case <-p.ctx.Done():
			return 0, p.ctx.Err()
		}
	}
}

func (p *pipe) take(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.buf.Len() > 0 {
		return p.buf.Read(b)
	}
	return 0, p.err
}

func (p *pipe) Close() error {
	p.end(http.ErrBodyReadAfterClose)
	if p.onClose != nil {
		p.onClose()
	}
	return nil
}

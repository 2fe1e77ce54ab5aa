package bugs

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract/pooltest"
)

type connFlaw int

const (
	sendsNoTag connFlaw = iota
	leaksOnRefusal
	keepsBroken
	keepsTimedOut
	checksAgeWhenAlone
	warmsOnlyAtFirst
	looksOnlyAtAge
	freesOnTimeout
)

func connectionPools() []Specimen {
	specimen := func(name string, flaw connFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: breaks, Target: pooltest.Target{
			Name: name, Takes: pooltest.IdleTimeout | pooltest.MaxLifetime | pooltest.MinIdle, Serve: pooltest.Reply("ok\n"),
			ExpiresOnUse: true, FreesBeforeClose: true, DialsAside: true, MinCountsLeased: flaw != warmsOnlyAtFirst,
			Connect: func(c pooltest.Config, addr string) (pooltest.Client, error) {
				p := &connPool{Config: c, addr: addr, flaw: flaw, slots: make(chan struct{}, c.Size)}
				p.warm()
				return pooltest.Client{Do: p.do}, nil
			},
		}}
	}
	return []Specimen{
		specimen("mute-client", sendsNoTag, "pool.connects", "Its requests leave out what they were given to send."),
		specimen("refused-slot-client", leaksOnRefusal, "pool.capacity-returns", "A dial that is refused keeps its slot."),
		specimen("loyal-client", keepsBroken, "pool.hands-out-sound", "A connection whose write has failed goes back into the pool."),
		specimen("crosstalk-client", keepsTimedOut, "pool.hands-out-sound", "A connection whose read has timed out is used again, so the next caller gets the last one's reply."),
		specimen("ageless-client", checksAgeWhenAlone, "pool.within-lifetime", "It looks at a connection's age only when no other is in use."),
		specimen("once-warm-client", warmsOnlyAtFirst, "pool.keeps-minimum", "It makes MinIdle connections at the start, and never again."),
		specimen("stale-client", looksOnlyAtAge, "pool.idle-expires", "It hands out a connection however long that has been idle."),
		specimen("impatient-client", freesOnTimeout, "pool.within-size", "A read that times out frees the slot, and leaves the connection open."),
	}
}

// A connPool is the client of a protocol of lines.
type connPool struct {
	pooltest.Config
	addr  string
	flaw  connFlaw
	slots chan struct{}

	mu   sync.Mutex
	idle []*pooledConn
}

type pooledConn struct {
	net.Conn
	born, used time.Time
}

func (p *connPool) dial(ctx context.Context) (*pooledConn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.addr)
	return &pooledConn{Conn: conn, born: time.Now()}, err
}

func (p *connPool) warm() {
	for range p.MinIdle {
		if conn, err := p.dial(context.Background()); err == nil {
			p.put(conn)
		}
	}
}

func (p *connPool) put(conn *pooledConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.used, p.idle = time.Now(), append(p.idle, conn)
}

func (p *connPool) pop() (conn *pooledConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) > 0 {
		conn, p.idle = p.idle[0], p.idle[1:]
	}
	return conn
}

func (p *connPool) get(ctx context.Context) (*pooledConn, error) {
	for conn := p.pop(); conn != nil; conn = p.pop() {
		old := p.MaxLifetime > 0 && time.Since(conn.born) > p.MaxLifetime && (p.flaw != checksAgeWhenAlone || len(p.slots) == 1)
		stale := p.IdleTimeout > 0 && time.Since(conn.used) > p.IdleTimeout && p.flaw != looksOnlyAtAge
		if !old && !stale {
			return conn, nil
		}
		_ = conn.Close()
	}
	return p.dial(ctx)
}

func (p *connPool) do(ctx context.Context, tag string) error {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	conn, err := p.get(ctx)
	if err != nil && p.flaw == leaksOnRefusal {
		return err
	}
	defer func() { <-p.slots }()
	if err != nil {
		return err
	}
	if p.flaw == sendsNoTag {
		p.put(conn)
		return nil
	}
	deadline, _ := ctx.Deadline()
	_ = conn.SetDeadline(deadline)
	_, err = fmt.Fprintln(conn, tag)
	sent := err == nil
	if sent {
		_, err = bufio.NewReader(conn).ReadString('\n')
	}
	timedOut := !deadline.IsZero() && !time.Now().Before(deadline)
	switch {
	case err == nil, !sent && p.flaw == keepsBroken, timedOut && p.flaw == keepsTimedOut:
		p.put(conn)
	case !timedOut || p.flaw != freesOnTimeout:
		_ = conn.Close()
	}
	return err
}

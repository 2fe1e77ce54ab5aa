package simnet

import (
	"io"
	"os"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
)

// bufferSize is how much may be on its way in one direction before a write blocks.
const bufferSize = 256 << 10

// A Socket is a listener, or one end of a connection.
//
// The scheduler treats its methods as it does a lock's: a goroutine can pause in one, and
// is then said to be at the line of the call. So they leave mu to plain functions.
type Socket struct {
	network *network
	local   address
	owner   *sched.Process
	// peer is nil for a listener, which has a backlog instead.
	peer    *Socket
	backlog []*Socket
	// touches is shared by both ends, so that the scheduler sees their calls as rivals.
	touches *atomic.Int32

	received                []byte
	readBy, writeBy         time.Time
	closed, noRead, noWrite bool
	// broken is the error that the next call gets, once, after a reset.
	broken        error
	reset, abrupt bool
	stalled       bool
	// changed, if someone waits, is closed by the next change.
	changed chan struct{}
	watcher Watcher
}

// wake has all who wait for the sockets look again.
func wake(sockets ...*Socket) {
	for _, s := range sockets {
		if s != nil && s.changed != nil {
			close(s.changed)
			s.changed = nil
		}
	}
}

// change calls f under mu.
func change(s *Socket, f func()) {
	mu.Lock()
	defer mu.Unlock()
	f()
	wake(s, s.peer)
}

// A wait is what a call that cannot go on yet waits for.
type wait struct {
	changed <-chan struct{}
	until   time.Time
}

// An attempt is made under mu, and returns EAGAIN if it would block.
type attempt func() error

func try(s *Socket, deadline *time.Time, do attempt) (wait, error) {
	mu.Lock()
	defer mu.Unlock()
	switch {
	case s.closed:
		return wait{}, link.closed
	case passed(*deadline):
		return wait{}, os.ErrDeadlineExceeded
	case s.network != current.Load():
		return wait{}, syscall.ECONNRESET
	}
	if err := do(); err != syscall.EAGAIN { //nolint:errorlint // it is never wrapped
		return wait{}, err
	}
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return wait{s.changed, *deadline}, nil
}

// block makes the attempt until it need not wait.
func (s *Socket) block(deadline *time.Time, do attempt) error {
	for {
		w, err := try(s, deadline, do)
		switch {
		case w.changed == nil:
			return err
		case w.until.IsZero():
			<-w.changed
		default:
			timer := time.NewTimer(time.Until(w.until))
			select {
			case <-w.changed:
			case <-timer.C:
			}
			timer.Stop()
		}
	}
}

// readable returns nil if there are bytes to read, and else what a read would return.
func readable(s *Socket) error {
	switch {
	case s.broken != nil:
		return s.broken
	case s.stalled && !s.reset && !s.noRead:
		return syscall.EAGAIN
	case len(s.received) > 0:
		return nil
	case s.reset || s.noRead || s.peer.noWrite:
		return io.EOF
	}
	return syscall.EAGAIN
}

func receive(s *Socket, p []byte, n *int) attempt {
	return func() (err error) {
		if len(p) == 0 {
			return nil
		}
		err, s.broken = readable(s), nil
		if err == nil {
			*n = copy(p, s.received)
			s.received = s.received[*n:]
			wake(s.peer)
		}
		return err
	}
}

func send(s *Socket, p []byte, n *int) attempt {
	return func() (err error) {
		switch {
		case s.broken != nil:
			err, s.broken = s.broken, nil
			return err
		case s.reset || s.noWrite:
			return syscall.EPIPE
		case s.peer.closed: // the write is taken, and answered with a reset
			*n, s.reset = len(p), true
			return nil
		}
		room := min(len(p)-*n, bufferSize-len(s.peer.received))
		s.peer.received = append(s.peer.received, p[*n:*n+room]...)
		*n += room
		if room > 0 {
			wake(s.peer)
		}
		if *n < len(p) {
			return syscall.EAGAIN
		}
		return nil
	}
}

func accept(l *Socket, conn **Socket) attempt {
	return func() error {
		if len(l.backlog) == 0 {
			return syscall.EAGAIN
		}
		*conn, l.backlog = l.backlog[0], l.backlog[1:]
		return nil
	}
}

// breakOff is what a reset does to the end that gets it. It needs mu.
func breakOff(s *Socket) {
	if !s.reset {
		s.reset, s.broken, s.received = true, syscall.ECONNRESET, nil
		wake(s)
	}
}

func shut(s *Socket) (closing func(), err error) {
	mu.Lock()
	defer mu.Unlock()
	if s.closed {
		return nil, link.closed
	}
	s.closed, s.noWrite = true, true
	if s.peer == nil {
		s.network.listeners = slices.DeleteFunc(s.network.listeners, func(l *Socket) bool { return l == s })
		for _, conn := range s.backlog {
			breakOff(conn.peer)
		}
	} else if s.abrupt {
		breakOff(s.peer)
	}
	wake(s, s.peer)
	return s.watcher.Close, nil
}

// Read is that of a net.Conn.
func (s *Socket) Read(p []byte) (n int, err error) {
	s.touches.Add(1)
	err = s.block(&s.readBy, receive(s, p, &n))
	return n, err
}

// Write is that of a net.Conn.
func (s *Socket) Write(p []byte) (n int, err error) {
	s.touches.Add(1)
	if watch := writeWatcher(s); watch != nil {
		watch(p)
	}
	err = s.block(&s.writeBy, send(s, p, &n))
	return n, err
}

// Accept returns the next *Socket that has connected to a listener.
func (s *Socket) Accept() (any, error) {
	s.touches.Add(1)
	var conn *Socket
	err := s.block(&s.readBy, accept(s, &conn))
	return conn, err
}

// Close is that of a net.Conn or a net.Listener.
func (s *Socket) Close() error {
	s.touches.Add(1)
	closing, err := shut(s)
	if closing != nil {
		closing()
	}
	return err
}

// unlessClosed makes a change to a socket that is open.
func unlessClosed(s *Socket, f func()) (err error) {
	change(s, func() {
		if s.closed {
			err = link.closed
		} else {
			f()
		}
	})
	return err
}

// Shutdown closes one direction or both, as the system call does.
func (s *Socket) Shutdown(how int) error {
	s.touches.Add(1)
	return unlessClosed(s, func() {
		s.noRead, s.noWrite = s.noRead || how != syscall.SHUT_WR, s.noWrite || how != syscall.SHUT_RD
	})
}

// SetDeadline sets that of reads, of writes or of both, those under way included.
func (s *Socket) SetDeadline(t time.Time, read, write bool) error {
	return unlessClosed(s, func() {
		if read {
			s.readBy = t
		}
		if write {
			s.writeBy = t
		}
	})
}

// SetLinger says whether Close resets the connection.
func (s *Socket) SetLinger(resets bool) { change(s, func() { s.abrupt = resets }) }

// Addresses returns those of the two ends. A listener has no remote one.
func (s *Socket) Addresses() (local, remote string) {
	if s.peer != nil {
		remote = s.peer.local.String()
	}
	return s.local.String(), remote
}

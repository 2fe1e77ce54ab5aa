package simnet

import "time"

// Break resets a connection at both ends.
func Break(s *Socket) {
	change(s, func() {
		breakOff(s)
		breakOff(s.peer)
	})
}

// HangUp has the other end of a connection close it.
func HangUp(s *Socket) { _, _ = shut(s.peer) } // it may have done so already

// Stall holds back all that comes to this end of a connection, or lets it through again.
func Stall(s *Socket, stalled bool) { change(s, func() { s.stalled = stalled }) }

// A Watcher is told what is done to one end of a connection. Either function may block.
type Watcher struct {
	// Write is called before each write, while the socket is open.
	Write func([]byte)
	// Close is called before the first Close returns.
	Close func()
}

// Watch sets the socket's watcher.
func Watch(s *Socket, w Watcher) { change(s, func() { s.watcher = w }) }

func writeWatcher(s *Socket) func([]byte) {
	mu.Lock()
	defer mu.Unlock()
	if s.closed || s.network != current.Load() {
		return nil
	}
	return s.watcher.Write
}

// State returns how many bytes have come to this end and not been read, and whether a
// deadline of its has passed.
func State(s *Socket) (unread int, timedOut bool) {
	mu.Lock()
	defer mu.Unlock()
	return len(s.received), passed(s.readBy) || passed(s.writeBy)
}

func passed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }

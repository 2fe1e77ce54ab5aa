package simnet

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

// OnClose has the first Close of a socket call f before it returns.
func OnClose(s *Socket, f func()) { change(s, func() { s.closing = f }) }

package simnet

import (
	"net/netip"
	"slices"

	"github.com/shakedown/shakedown/internal/sched"
)

// own needs mu.
func (n *network) own(s *Socket, p *sched.Process) {
	s.owner = p
	if p != nil {
		n.owned[p] = append(n.owned[p], s)
	}
}

// Kill closes every socket of a process, as the system does when it dies.
func Kill(p *sched.Process) {
	mu.Lock()
	n := here()
	sockets := n.owned[p]
	delete(n.owned, p)
	mu.Unlock()
	for _, s := range sockets {
		change(s, func() { s.abrupt = true })
		_, _ = shut(s) // the process may have closed it
	}
}

// Listens reports whether a process has a listener on the port.
func Listens(p *sched.Process, port uint16) bool {
	mu.Lock()
	defer mu.Unlock()
	return slices.ContainsFunc(here().listeners, func(l *Socket) bool { return l.owner == p && l.local.Port() == port })
}

// Host returns the name that was looked up to get this address, or else the address.
func Host(ip netip.Addr) string {
	mu.Lock()
	defer mu.Unlock()
	if name := here().names[ip]; name != "" {
		return name
	}
	return ip.String()
}

// Connect makes a connection to a TCP address, for a [DialHook] that redirects a dial.
func Connect(to string) (*Socket, error) { return current.Load().connect(parse("tcp", to)) }

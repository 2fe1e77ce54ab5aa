// Package simnet is the network of a scheduled run. The edited package net calls it in
// place of the system, so every listener, connection and name in a run is its own.
//
// It carries streams: TCP and Unix sockets. Bytes arrive at once, and a host name stands
// for an address of its own, at which any listener on all addresses answers too.
package simnet

import (
	"context"
	"hash/fnv"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	_ "unsafe" // for go:linkname

	"github.com/shakedown/shakedown/internal/sched"
)

// link is shared with the edited package net, which sets closed to net.ErrClosed.
//
//go:linkname link
var link struct {
	open   func(ctx context.Context, network, address string, stream, listens bool) (any, error)
	lookup func(host string) (netip.Addr, bool)
	closed error
}

func init() { link.open, link.lookup = open, lookup }

// On reports whether this program has the edited package net.
func On() bool { return link.closed != nil }

// mu guards every network and socket. A goroutine never pauses or blocks while it holds it.
var mu sync.Mutex

// A network is what one run has made.
type network struct {
	listeners []*Socket
	// served holds every address that has had a listener, and names the hosts looked up.
	served []address
	names  map[netip.Addr]string
	misses []miss
	port   uint16
	hook   DialHook
	// owned holds the sockets that each process has opened or accepted.
	owned map[*sched.Process][]*Socket
}

// current is nil until a run first uses the network.
var current atomic.Pointer[network]

// firstPort is where the ports that nobody has asked for begin, as on Linux.
const firstPort = 32768

func here() *network {
	if current.Load() == nil {
		current.Store(&network{port: firstPort, names: map[netip.Addr]string{}, owned: map[*sched.Process][]*Socket{}})
	}
	return current.Load()
}

// Reset gives the next run an empty network. The sockets of earlier ones read as reset.
func Reset() {
	if current.Load() != nil {
		current.Store(nil)
	}
}

// A DialHook is called for each dial, with a function that connects. It may block or
// fail instead.
type DialHook func(ctx context.Context, address string, connect func() (*Socket, error)) (*Socket, error)

// OnDial sets the hook for the rest of the run.
func OnDial(hook DialHook) {
	mu.Lock()
	defer mu.Unlock()
	here().hook = hook
}

// An address is a Unix socket's path, or else an IP address and a port.
type address struct {
	path string
	netip.AddrPort
}

func parse(network, text string) address {
	if strings.HasPrefix(network, "unix") {
		return address{path: text}
	}
	if strings.HasPrefix(text, ":") {
		text = "[::]" + text
	}
	a, _ := netip.ParseAddrPort(text) // package net wrote it, or else it is no stream's
	return address{AddrPort: netip.AddrPortFrom(a.Addr().Unmap(), a.Port())}
}

func (a address) String() string {
	if !a.IsValid() {
		return a.path
	}
	return a.AddrPort.String()
}

// answers reports whether a listener at a takes a dial of to.
func (a address) answers(to address) bool {
	near := to.Addr().IsUnspecified() && a.Addr().IsLoopback()
	return a == to || a.IsValid() && a.Port() == to.Port() && (a.Addr().IsUnspecified() || near)
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// lookup finds every name but those under .invalid. The addresses are in 198.18.0.0/15,
// which is set aside for tests, and are the same in every run.
func lookup(host string) (netip.Addr, bool) {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	switch last := host[strings.LastIndex(host, ".")+1:]; last {
	case "localhost":
		return loopback, true
	case "invalid":
		return netip.Addr{}, false
	}
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(host)) // it never fails
	mu.Lock()
	defer mu.Unlock()
	for n := hash.Sum32(); ; n++ {
		ip := netip.AddrFrom4([4]byte{198, 18 + byte(n>>16&1), byte(n >> 8), byte(n)})
		if name, taken := here().names[ip]; !taken || name == host {
			here().names[ip] = host
			return ip, true
		}
	}
}

func open(ctx context.Context, network, text string, stream, listens bool) (any, error) {
	mu.Lock()
	n, at := here(), parse(network, text)
	hook := n.hook
	mu.Unlock()
	switch {
	case sched.HasEnded(sched.Current()):
		return nil, syscall.ENETDOWN
	case !stream:
		n.miss(miss{network: network})
		return nil, syscall.EPROTONOSUPPORT
	case listens:
		return n.listen(at)
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case hook != nil:
		return hook(ctx, at.String(), func() (*Socket, error) { return n.connect(at) })
	}
	return n.connect(at)
}

func (n *network) listen(at address) (*Socket, error) {
	mu.Lock()
	defer mu.Unlock()
	if at.IsValid() && at.Port() == 0 {
		at.AddrPort = netip.AddrPortFrom(at.Addr(), n.freePort())
	}
	if slices.ContainsFunc(n.listeners, func(l *Socket) bool { return l.local.answers(at) || at.answers(l.local) }) {
		return nil, syscall.EADDRINUSE
	}
	l := &Socket{network: n, local: at, touches: new(atomic.Int32)}
	n.own(l, sched.Current())
	n.listeners = append(n.listeners, l)
	if !slices.Contains(n.served, at) {
		n.served = append(n.served, at)
	}
	return l, nil
}

func (n *network) freePort() uint16 {
	for {
		n.port = max(n.port+1, firstPort)
		if !slices.ContainsFunc(n.listeners, func(l *Socket) bool { return l.local.Port() == n.port }) {
			return n.port
		}
	}
}

func (n *network) connect(to address) (*Socket, error) {
	mu.Lock()
	i := slices.IndexFunc(n.listeners, func(l *Socket) bool { return l.local.answers(to) })
	if i < 0 {
		mu.Unlock()
		n.miss(miss{to: to})
		return nil, syscall.ECONNREFUSED
	}
	defer mu.Unlock()
	from := address{path: "@"}
	if to.IsValid() {
		if to.Addr().IsUnspecified() {
			to.AddrPort = netip.AddrPortFrom(loopback, to.Port())
		}
		from = address{AddrPort: netip.AddrPortFrom(loopback, n.freePort())}
	}
	client := &Socket{network: n, local: from, touches: new(atomic.Int32)}
	client.peer = &Socket{network: n, local: to, touches: client.touches, peer: client}
	l := n.listeners[i]
	n.own(client, sched.Current())
	n.own(client.peer, l.owner)
	l.backlog = append(l.backlog, client.peer)
	wake(l)
	return client, nil
}

package runtime

import (
	"context"
	"internal/poll"
	"net/netip"
	"syscall"
	_ "unsafe" // for go:linkname
)

// batonNet is filled in by package simnet, which has the same type.
//
//go:linkname batonNet github.com/shakedown/shakedown/internal/sched/simnet.link
var batonNet struct {
	open   func(ctx context.Context, network, address string, stream, listens bool) (any, error)
	lookup func(host string) (netip.Addr, bool)
	closed error
}

//go:linkname batonGeneration runtime.batonGeneration
func batonGeneration() uint32

func init() { batonNet.closed = ErrClosed }

// batonInRun reports whether the caller is on the bubble's network.
func batonInRun() bool { return batonNet.open != nil && batonGeneration() != 0 }

func batonOpen(ctx context.Context, network string, family, sotype int, local, remote sockaddr) (*netFD, error) {
	address, call := remote, "connect"
	if remote == nil {
		address, call = local, "bind"
	}
	if address == nil {
		return nil, errMissingAddress
	}
	socket, err := batonNet.open(ctx, network, address.String(), sotype == syscall.SOCK_STREAM, remote == nil)
	if err != nil {
		return nil, mapErr(wrapSyscallError(call, err))
	}
	return batonFD(socket, network, family), nil
}

func (fd *netFD) batonAccept() (*netFD, error) {
	socket, err := fd.pfd.Socket.Accept()
	if err != nil {
		return nil, wrapSyscallError("accept", err)
	}
	return batonFD(socket, fd.net, fd.family), nil
}

func batonFD(socket any, network string, family int) *netFD {
	fd := &netFD{family: family, sotype: syscall.SOCK_STREAM, net: network}
	fd.pfd.Sysfd, fd.pfd.Socket = -1, socket.(poll.Socket)
	addr := func(text string) Addr {
		if family == syscall.AF_UNIX {
			return &UnixAddr{Name: text, Net: "unix"}
		}
		return TCPAddrFromAddrPort(netip.MustParseAddrPort(text))
	}
	local, remote := fd.pfd.Socket.Addresses()
	fd.laddr = addr(local)
	if remote != "" {
		fd.raddr, fd.isConnected = addr(remote), true
	}
	return fd
}

func batonLookup(host string) ([]IPAddr, error) {
	if ip, ok := batonNet.lookup(host); ok {
		return []IPAddr{{IP: IP(ip.AsSlice()).To16()}}, nil
	}
	return nil, batonNoRecord(host)
}

func batonLookupHost(host string) ([]string, error) {
	addrs, err := batonLookup(host)
	if err != nil {
		return nil, err
	}
	return []string{addrs[0].String()}, nil
}

func batonNoRecord(name string) error { return newDNSError(errNoSuchHost, name, "") }

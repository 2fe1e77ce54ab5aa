package main

import (
	"maps"
	"os"
)

// The edits that give the bubble a network of its own. They are made below the types of
// package net, so that a connection is still a *net.TCPConn.
var networkEdits = map[string]map[string][]edit{
	"internal/poll": {
		"fd_unix.go": {
			{after: "\ntype FD struct", old: "isFile bool", new: "@; Socket Socket"},
			onSocket("Close", "return fd.Socket.Close()"),
			onSocket("Read", "return fd.Socket.Read(p)"),
			onSocket("Write", "return fd.Socket.Write(p)"),
			onSocket("RawRead", "return fd.Socket.Raw(f, true, false)"),
			onSocket("RawWrite", "return fd.Socket.Raw(f, false, true)"),
		},
		"fd_posix.go": {
			onSocket("Shutdown", "return fd.Socket.Shutdown(how)"),
			onSocket("RawControl", "return fd.Socket.Raw(func(s uintptr) bool { f(s); return true }, false, false)"),
		},
		"sockopt.go": {
			onSocket("SetsockoptInt", "return nil"),
			onSocket("SetsockoptLinger", "fd.Socket.SetLinger(l.Onoff != 0 && l.Linger == 0); return nil"),
		},
		"writev.go":          {onSocket("Writev", "return fd.writeEach(v)")},
		"fd_poll_runtime.go": {first("setDeadlineImpl(", "if fd.Socket != nil { return fd.Socket.SetDeadline(t, mode != 'w', mode != 'r') };")},
	},
	"net": {
		"sock_posix.go": {inRun("socket(", "batonOpen(ctx, net, family, sotype, laddr, raddr)")},
		"fd_unix.go":    {first("(fd *netFD) accept(", "if fd.pfd.Socket != nil { return fd.batonAccept() };")},
		"rawconn.go":    {within("(c *rawConn) PollFD(", "!c.ok()", "@ || c.fd.pfd.Socket != nil")},
		"tcpsock_posix.go": {
			inRun("(c *TCPConn) readFrom(", "genericReadFrom(c, r)"),
			inRun("(c *TCPConn) writeTo(", "genericWriteTo(c, w)"),
		},
		// The path is not ours to remove.
		"unixsock_posix.go": {within("(ln *UnixListener) close(", "&& ln.unlink", "@ && ln.fd.pfd.Socket == nil")},
		"lookup.go":         {within("(r *Resolver) lookupIPAddr(", "trace, _ :=", "if batonInRun() { return batonLookup(host) }; @")},
		"lookup_unix.go": {
			inRun("(r *Resolver) lookupHost(", "batonLookupHost(host)"),
			inRun("(r *Resolver) lookupCNAME(", `"", batonNoRecord(name)`),
			inRun("(r *Resolver) lookupSRV(", `"", nil, batonNoRecord(name)`),
			inRun("(r *Resolver) lookupMX(", "nil, batonNoRecord(name)"),
			inRun("(r *Resolver) lookupNS(", "nil, batonNoRecord(name)"),
			inRun("(r *Resolver) lookupTXT(", "nil, batonNoRecord(name)"),
			inRun("(r *Resolver) lookupAddr(", "nil, batonNoRecord(addr)"),
		},
	},
}

func onSocket(method, statements string) edit {
	return first("(fd *FD) "+method+"(", "if fd.Socket != nil { "+statements+" };")
}

func inRun(function, results string) edit {
	return first(function, "if batonInRun() { return "+results+" };")
}

func init() {
	if os.Getenv("GOOS") != "windows" { // whose sockets are other files
		maps.Copy(edits, networkEdits)
	}
}

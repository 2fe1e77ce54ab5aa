// Package network lets a contract watch and disturb the connections of a scenario.
//
// The code under test needs none of this. In a scenario, net.Dial, net.Listen and name
// lookups already use a network in memory, in virtual time, which is new for each.
package network

import (
	"context"

	"github.com/shakedown/shakedown/internal/sched/simnet"
)

// Simulated reports whether scenarios have that network. On the stock runtime they do not,
// and package net reaches the machine's.
func Simulated() bool { return simnet.On() }

// A Link is one connection, as the network sees it. The client is the end that dialled.
type Link struct{ client *simnet.Socket }

// Intercept has every later dial of this scenario go through hook, on the goroutine that
// dials. The hook may take its time, but should give up when ctx ends. It then returns
// what connect does, or an error such as syscall.ECONNREFUSED.
func Intercept(hook func(ctx context.Context, address string, connect func() (Link, error)) (Link, error)) {
	simnet.OnDial(func(ctx context.Context, address string, connect func() (*simnet.Socket, error)) (*simnet.Socket, error) {
		link, err := hook(ctx, address, func() (Link, error) {
			client, err := connect()
			return Link{client}, err
		})
		return link.client, err
	})
}

// Watch has write called before each of the client's writes, and closing before its first
// Close returns. Either may be nil, and either may block.
func (l Link) Watch(write func([]byte), closing func()) {
	simnet.Watch(l.client, simnet.Watcher{Write: write, Close: closing})
}

// Reset breaks the connection at both ends.
func (l Link) Reset() { simnet.Break(l.client) }

// HangUp has the server's end close.
func (l Link) HangUp() { simnet.HangUp(l.client) }

// Stall holds back all that the server sends, or lets it through again.
func (l Link) Stall(stalled bool) { simnet.Stall(l.client, stalled) }

// Unread counts the bytes that the server has sent and the client has not read.
func (l Link) Unread() int {
	n, _ := simnet.State(l.client)
	return n
}

// TimedOut reports whether a deadline of the client's has passed.
func (l Link) TimedOut() bool {
	_, timedOut := simnet.State(l.client)
	return timedOut
}

// ClientAddress is the server's RemoteAddr.
func (l Link) ClientAddress() string {
	local, _ := l.client.Addresses()
	return local
}

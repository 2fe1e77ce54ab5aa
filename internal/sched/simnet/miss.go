package simnet

import (
	"fmt"
	"runtime/debug"
	"slices"
)

// A miss is a dial of an address with no listener, or a socket of a kind that is not carried.
type miss struct {
	to      address
	network string
	stack   []byte
}

const maxMisses = 16

func (n *network) miss(m miss) {
	mu.Lock()
	defer mu.Unlock()
	if len(n.misses) < maxMisses && !n.serves(m.to) && !slices.ContainsFunc(n.misses, func(o miss) bool { return o.to == m.to }) {
		m.stack = debug.Stack()
		n.misses = append(n.misses, m)
	}
}

func (n *network) serves(to address) bool {
	return slices.ContainsFunc(n.served, func(a address) bool { return a.answers(to) })
}

// Missed says what the run has asked of the network that only the machine's could give, if
// anything, with the stack of the caller.
func Missed() (what, stack string) {
	n := current.Load()
	if n == nil {
		return "", ""
	}
	mu.Lock()
	defer mu.Unlock()
	for _, m := range n.misses {
		to := m.to.String()
		if name := n.names[m.to.Addr()]; name != "" {
			to = fmt.Sprint(name, ":", m.to.Port())
		}
		if m.network != "" {
			return "opens a " + m.network + " socket, and only streams are simulated", string(m.stack)
		} else if !n.serves(m.to) {
			return "dials " + to + ", where nothing in the scenario listens", string(m.stack)
		}
	}
	return "", ""
}

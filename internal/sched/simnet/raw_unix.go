//go:build unix

package simnet

import (
	"errors"
	"io"
	"sync"
	"syscall"
	"time"
)

// Clients peek at a descriptor to learn whether an idle connection is still good. So they
// are given one end of a real pair of sockets, in the state that theirs is in.

// mirrored is the most that a raw call can see or send at once.
const mirrored = 4 << 10

func pair() (ends [2]int, err error) {
	if ends, err = syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0); err != nil {
		return ends, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return ends, errors.Join(syscall.SetNonblock(ends[0], true), syscall.SetNonblock(ends[1], true))
}

// silent serves for every look at a socket that has nothing to read, which is most of them.
var silent = sync.OnceValues(pair)

// mirror calls f on a descriptor that has these bytes to read, or else is at its end or
// silent. It returns how many of them f took, and what it wrote.
func mirror(f func(uintptr) bool, waiting []byte, ended bool) (done bool, took int, wrote []byte, err error) {
	ends, err := pair()
	if err != nil {
		return false, 0, nil, err
	}
	defer func() { _, _ = syscall.Close(ends[0]), syscall.Close(ends[1]) }()
	if len(waiting) > 0 {
		_, err = syscall.Write(ends[1], waiting)
	} else if ended {
		err = syscall.Shutdown(ends[1], syscall.SHUT_WR)
	}
	done, wrote = f(uintptr(ends[0])), make([]byte, bufferSize)
	left, _ := syscall.Read(ends[0], wrote) // with nothing there, it is -1
	n, _ := syscall.Read(ends[1], wrote)
	return done, len(waiting) - max(left, 0), wrote[:max(n, 0)], err
}

func peek(s *Socket, wait bool, waiting *[]byte, state *error) attempt {
	return func() error {
		*state, *waiting = io.EOF, nil
		if s.peer != nil {
			*state = readable(s)
		}
		if *state == nil {
			*waiting = s.received[:min(len(s.received), mirrored)]
		} else if wait && errors.Is(*state, syscall.EAGAIN) {
			return syscall.EAGAIN
		}
		return nil
	}
}

// Raw serves a syscall.RawConn: it calls f until that returns true. With neither read
// nor write, it is for Control.
func (s *Socket) Raw(f func(uintptr) bool, read, write bool) error {
	s.touches.Add(1)
	deadline := new(time.Time)
	if read {
		deadline = &s.readBy
	}
	for again := false; ; again = true {
		var waiting []byte
		var state error
		if err := s.block(deadline, peek(s, again && read, &waiting, &state)); err != nil {
			return err
		}
		quiet := errors.Is(state, syscall.EAGAIN)
		if ends, err := silent(); read && quiet && err == nil {
			if f(uintptr(ends[0])) {
				return nil
			}
			continue
		}
		done, took, wrote, err := mirror(f, waiting, !quiet)
		if err == nil && took > 0 {
			_, err = s.Read(make([]byte, took))
		}
		if err == nil && write {
			_, err = s.Write(wrote)
		}
		if done || err != nil {
			return err
		}
	}
}

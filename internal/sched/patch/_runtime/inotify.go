package runtime

import (
	"internal/poll"
	"syscall"
)

// batonWatcher returns a file for a process's inotify descriptor, and nil for any other. No file
// changes under a process, so a read only waits for Close. A real one would stop the clock.
func batonWatcher(fd uintptr, name string) *File {
	if batonHost() == nil {
		return nil
	}
	path := []byte("/proc/self/fd/")
	for scale := uintptr(1e9); scale > 0; scale /= 10 {
		if fd >= scale || scale == 1 {
			path = append(path, byte('0'+fd/scale%10))
		}
	}
	if kind, _ := readlink(string(path)); kind != "anon_inode:inotify" {
		return nil
	}
	return &File{&file{name: name, pfd: poll.FD{Sysfd: -1, Socket: &batonSilence{fd: int(fd), closed: make(chan struct{})}}}}
}

type batonSilence struct {
	poll.Socket
	fd     int
	closed chan struct{}
}

func (s *batonSilence) Read([]byte) (int, error) {
	<-s.closed
	return 0, poll.ErrFileClosing
}

func (s *batonSilence) Close() error {
	select {
	case <-s.closed:
		return poll.ErrFileClosing
	default:
		close(s.closed)
		return syscall.Close(s.fd)
	}
}

//go:build unix

package worker

import (
	"encoding/binary"
	"os"
	"syscall"
)

// keepNumberIn returns a function that keeps a number in f, where it outlives a
// crash. It writes to mapped memory, as a system call costs a third of a scenario.
func keepNumberIn(f *os.File) (keep func(int64), err error) {
	if f.Name() == os.DevNull {
		return func(int64) {}, nil
	}
	shared, err := syscall.Mmap(int(f.Fd()), 0, 8, syscall.PROT_WRITE, syscall.MAP_SHARED)
	return func(n int64) { binary.BigEndian.PutUint64(shared, uint64(n)) }, err
}

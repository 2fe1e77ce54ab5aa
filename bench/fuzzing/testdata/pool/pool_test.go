//go:build linux

// Package pool searches the reference pool in both ways, and logs the CPU time that it takes.
package pool

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

func TestPool(t *testing.T) { props.Check(t, reference.Pool("pool", 0)) }

func FuzzPool(f *testing.F) { fuzz.Check(f, reference.Pool("pool", 0)) }

func TestMain(m *testing.M) {
	m.Run()
	if dir := os.Getenv("CPU_LOGS"); dir != "" {
		if err := logCPU(dir); err != nil {
			log.Fatal(err)
		}
	}
}

// logCPU writes the nanoseconds that this process and its workers have used, in
// a file whose name begins with the ID of the process that started it.
func logCPU(dir string) error {
	var self, workers syscall.Rusage
	if err := errors.Join(syscall.Getrusage(syscall.RUSAGE_SELF, &self), syscall.Getrusage(syscall.RUSAGE_CHILDREN, &workers)); err != nil {
		return err
	}
	used := self.Utime.Nano() + self.Stime.Nano() + workers.Utime.Nano() + workers.Stime.Nano()
	return os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d-%d", os.Getppid(), os.Getpid())), fmt.Append(nil, used), 0o644)
}

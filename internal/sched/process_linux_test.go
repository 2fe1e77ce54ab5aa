package sched_test

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
)

func TestWatchingFilesDoesNotStopTheClock(t *testing.T) {
	inProcess(t, func(*sched.Process) error {
		fd, err := syscall.InotifyInit1(syscall.IN_NONBLOCK)
		if err != nil {
			return err
		}
		events := os.NewFile(uintptr(fd), "")
		time.AfterFunc(time.Hour, func() { _ = events.Close() })
		if _, err := events.Read(make([]byte, 4096)); !errors.Is(err, os.ErrClosed) {
			return fmt.Errorf("the read ended with %w", err)
		}
		return nil
	})
}

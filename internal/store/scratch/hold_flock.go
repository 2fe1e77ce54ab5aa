//go:build unix && !aix && !solaris

package scratch

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// hold locks the folder itself. Package lockedfile would not do: a sweep must not
// wait for a lock, and that has no way to try one.
func hold(path string) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// Where there are no locks, no sweep can take one either.
	if errors.Is(tryLock(f), syscall.EWOULDBLOCK) {
		err = fs.ErrNotExist // a sweep is removing it
	} else {
		_, err = os.Stat(path)
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func removeUnlessHeld(path string) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer func() { _ = f.Close() }()
	if tryLock(f) == nil {
		_ = os.RemoveAll(path)
	}
}

func tryLock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

//go:build unix

package drive

import (
	"os"
	"syscall"
)

// ownGroup puts a child in a process group of its own. Ctrl-C then reaches only
// the command: a search that saw its worker die of it would call that a crash.
func ownGroup() *syscall.SysProcAttr {
	attr := &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(attr)
	return attr
}

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

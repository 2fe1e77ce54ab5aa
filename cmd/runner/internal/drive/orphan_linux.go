package drive

import "syscall"

// dieWithParent keeps a search from running on after the command is killed.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

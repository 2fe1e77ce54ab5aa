package runtime

import _ "unsafe" // for go:linkname

// This file is for the packages that ask something of a process's host.

//go:linkname batonHost runtime.batonHost
func batonHost() any

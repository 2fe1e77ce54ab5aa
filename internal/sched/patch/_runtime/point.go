package runtime

import _ "unsafe" // for go:linkname

// This file is for the packages that call into the runtime, and takes each one's name.

//go:linkname batonPoint runtime.batonPoint
func batonPoint(op Op, object uintptr)

package sched

// Like abi.go, this file is compiled into the edited runtime too, and into each
// package of the standard library that has operations of its own.

// An Op is what a goroutine is about to do, or is blocked in.
type Op uint8

// The operations before which a goroutine can be paused.
const (
	OpStart Op = iota
	OpGo
	OpSend
	OpReceive
	OpClose
	OpSelect
	OpLock
	OpRLock
	OpUnlock
	OpUnlocked
	OpCondWait
	OpSignal
	OpGroupAdd
	OpGroupWait
	OpAtomic
	OpSyncMap
	OpMapWrite
	OpSleep
	OpYield
	OpClock
	OpIO
	OpNet
)

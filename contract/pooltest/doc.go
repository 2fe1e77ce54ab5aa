// Package pooltest is the contract for connection pools, semaphores and keyed
// pod pools.
//
// The checker owns the hooks through which the pool makes, checks and destroys
// resources. So it counts them itself, and makes the hooks slow, fail, panic, or
// stay blocked while other calls come in.
//
// It accepts every order of serving waiters, and lets a small request wait behind
// a larger one. It demands progress only while no hook is running. Close need
// only return once every lease is back, and waiters may stay until they cancel.
// A pool that promises more can say so in its [Target], and is held to it.
package pooltest

// Package pooltest is the contract for connection pools, semaphores and keyed
// pod pools.
//
// For a client that dials, set Target.Connect. The checker is then its network and its
// server: it counts the connections, holds back replies to keep them in use, refuses, delays
// or ignores dials, resets connections, hangs up on idle ones, and makes Close slow.
//
// For any other pool, set Target.New. The checker owns the hooks through which the pool
// makes, checks and destroys resources. So it counts them itself, and makes the hooks slow,
// fail, panic, or stay blocked while other calls come in. A dial and a Close count as hooks.
//
// It accepts every order of serving waiters, and lets a small request wait behind
// a larger one. It demands progress only while no hook is running, and a caller may fail
// once a hook has failed or taken time. Close need only return once every lease is back,
// and waiters may stay until they cancel. A broken connection may cost one request.
// A pool that promises more, or less, can say so in its [Target].
package pooltest

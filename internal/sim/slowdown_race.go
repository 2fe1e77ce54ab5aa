//go:build race

package sim

// Slowdown is roughly how much slower this build runs than a plain one.
const Slowdown = 8

package sched

import "embed"

// Source holds what the program in patch is built from. It travels inside this
// package so that it is there in a vendor folder, and in the runner.
//
//go:embed abi.go ops.go patch/*.go patch/_runtime/*.go
var Source embed.FS

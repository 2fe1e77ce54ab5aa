// Package bench compares Shakedown's speed with that of rapid, gopter's commands
// and a bare loop. It is a module of its own so that users do not inherit rapid.
// The package holds only tests, for Linux, and they search in process:
//
//	GOFLAGS="$(runner flags)" go test -run Speed -cpu 1 -speed 200ms
//
// The figures are in docs/figures.md.
package bench

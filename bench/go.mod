module github.com/shakedown/shakedown/bench

go 1.26.0

require (
	github.com/leanovate/gopter v0.2.9
	github.com/shakedown/shakedown v0.0.0
	golang.org/x/time v0.16.0
)

require pgregory.net/rapid v1.3.0

require (
	github.com/google/go-cmp v0.7.0 // indirect
	github.com/rogpeppe/go-internal v1.14.1 // indirect
	golang.org/x/text v0.31.0 // indirect
)

replace github.com/shakedown/shakedown => ../

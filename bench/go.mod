module github.com/shakedown/shakedown/bench

go 1.26.0

require (
	github.com/leanovate/gopter v0.2.11
	github.com/shakedown/shakedown v0.0.0
	golang.org/x/time v0.16.0
)

require (
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	golang.org/x/text v0.40.0 // indirect
)

require (
	github.com/google/go-cmp v0.7.0 // indirect
	pgregory.net/rapid v1.3.0
)

replace github.com/shakedown/shakedown => ../

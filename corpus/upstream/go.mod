module github.com/shakedown/shakedown/corpus/upstream

go 1.26.0

require (
	github.com/shakedown/shakedown v0.0.0
	go.uber.org/ratelimit v0.3.1
	golang.org/x/time v0.16.0
)

require (
	github.com/benbjohnson/clock v1.3.0 // indirect
	github.com/google/go-cmp v0.7.0 // indirect
	github.com/leanovate/gopter v0.2.11 // indirect
)

replace github.com/shakedown/shakedown => ../..

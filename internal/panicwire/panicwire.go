// Package panicwire names the headers by which an experiment asks a service's
// fault.Middleware for a panic, and then whether it happened.
package panicwire

// The headers of a request.
const (
	Secret = "Shakedown-Secret"
	Where  = "Shakedown-Panic"
	// ID tells one panic from another, in at most MaxID bytes.
	ID    = "Shakedown-Id"
	MaxID = 64
)

// The values of Where.
const (
	Entry       = "entry"
	FirstWrite  = "first-write"
	MidBody     = "mid-body"
	PointPrefix = "point:"
	// Ask injects nothing. It asks whether the panic with this ID happened.
	Ask = "ask"
)

// The header of the reply to Ask, and its values.
const (
	Answer = "Shakedown-Panicked"
	Yes    = "yes"
	No     = "no"
)

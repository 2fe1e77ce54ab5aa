// Package panicwire names the places at which a fault.Order may ask for a panic.
package panicwire

// The values of fault.Order.Where.
const (
	Entry       = "entry"
	FirstWrite  = "first-write"
	MidBody     = "mid-body"
	PointPrefix = "point:"
)

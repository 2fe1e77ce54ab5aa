// Package layout has no code. Its test holds the rules on which of this module's
// packages may import what.
package layout

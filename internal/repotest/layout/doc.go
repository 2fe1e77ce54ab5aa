// Package layout has no code. Its tests hold the rules on which of this module's
// packages may import what, and the record of the public API in testdata/api.txt.
package layout

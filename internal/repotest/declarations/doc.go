// Package declarations tests that no contract's hint can be wrong as text: each line
// compiles where a user would paste it, and makes the target that the search has tried.
package declarations

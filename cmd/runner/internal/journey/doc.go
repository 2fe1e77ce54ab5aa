// Package journey has only tests, which use Shakedown as a newcomer would: with
// an installed command, in an empty module. They link many binaries, so they run
// only if SHAKEDOWN_JOURNEY is 1, as it is under .ci/journey.
package journey

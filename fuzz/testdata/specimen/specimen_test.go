package specimen_test

import (
	"os"
	"testing"

	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/fuzz"
)

// FuzzSpecimen fuzzes the specimen that $SPECIMEN names.
func FuzzSpecimen(f *testing.F) { fuzz.Check(f, bugs.Named(os.Getenv("SPECIMEN"))) }

// Invariantsdoc writes the page that lists every invariant, from the contracts
// and their specimens. From the root of the repository:
//
//	go run ./internal/tools/invariantsdoc docs/invariants.md
package main

import (
	"log"
	"os"

	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/reference/servicebugs"
)

const command = "go run ./internal/tools/invariantsdoc docs/invariants.md"

func all() []bugs.Specimen { return append(bugs.All(), servicebugs.All()...) }

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("want the file to write, as in: ", command)
	}
	text, err := page(all())
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

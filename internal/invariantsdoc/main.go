// Invariantsdoc writes the page that lists every invariant, from the contracts
// and their specimens. From the root of the repository:
//
//	go run ./internal/invariantsdoc docs/invariants.md
package main

import (
	"log"
	"os"

	"github.com/shakedown/shakedown/corpus/bugs"
)

const command = "go run ./internal/invariantsdoc docs/invariants.md"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("want the file to write, as in: ", command)
	}
	text, err := page(bugs.All())
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

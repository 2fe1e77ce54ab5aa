// Command races compares the CPU time that Shakedown takes to find each race on record with
// that of a plain stress test, written with knowledge of the bug. In the folder bench:
//
//	go run ./races
//
// The libraries, their adapters and the stress tests are in corpus/upstream. That is another
// module, so its own command builds and times them. The method and the figures are in docs/figures.md.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"
)

var (
	tries = flag.Int("tries", 3, "how many seeds, and runs of the stress test, each race gets")
	limit = flag.Duration("limit", 10*time.Second, "the CPU time after which a stress test is given up")
	only  = flag.String("only", "", "only the races whose reference contains this")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	timings, err := measure()
	if err != nil {
		log.Fatal("races: ", err)
	}
	fmt.Print(table(timings))
}

// A timing is one race's tries on both sides, as corpus/upstream prints it.
type timing struct {
	Race           string
	Search, Stress []try
}

// A try is the CPU time to the first failure, or to giving up.
type try struct {
	CPU   time.Duration
	Found bool
}

func measure() (timings []timing, err error) {
	if *tries < 1 || *limit <= 0 {
		return nil, errors.New("-tries and -limit must be positive")
	}
	cmd := exec.Command("go", "run", ".", fmt.Sprint("-seeds=", *tries), fmt.Sprint("-races=", *limit), "-only="+*only)
	cmd.Dir, cmd.Stderr = "../corpus/upstream", os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go run in %s, from the folder bench: %w", cmd.Dir, err)
	}
	for line := range bytes.Lines(out) {
		var t timing
		if err := json.Unmarshal(line, &t); err != nil {
			return nil, err
		}
		timings = append(timings, t)
	}
	if len(timings) == 0 {
		return nil, fmt.Errorf("no race has %q in its reference", *only)
	}
	return timings, nil
}

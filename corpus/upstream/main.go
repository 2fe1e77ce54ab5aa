// Upstream prints Shakedown's record on real bugs, as a Markdown table. Run it
// in its own directory: go run .
//
// Each directory below holds the adapters for one library, as its users would
// write them. Under go test they check the versions in go.mod.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
)

var (
	seeds   = flag.Int("seeds", 10, "how many seeds to try for each bug")
	only    = flag.String("only", "", "only the bugs whose reference contains this")
	fuzzing = flag.Bool("fuzz", true, "also fuzz for each bug")
	verbose = flag.Bool("v", false, "print each violation")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	dir, err := os.MkdirTemp("", "upstream-")
	if err == nil {
		err = errors.Join(printRecord(&rig.Rig{Dir: dir}), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func printRecord(r *rig.Rig) error {
	fmt.Println("| Library | Bug | Invariant | Seeds | Find | Shrink | Steps | Replays | Passes when fixed | Fuzzing |")
	fmt.Println("|---|---|---|---|---|---|---|---|---|---|")
	var times []time.Duration // to find and shrink, where a miss is the longest of all
	for _, b := range known {
		if !strings.Contains(b.reference, *only) {
			continue
		}
		var finds []*find
		for seed := 1; seed <= *seeds; seed++ {
			f, err := b.hunt(r, seed)
			if err != nil {
				return err
			}
			if f == nil {
				times = append(times, math.MaxInt64)
				continue
			}
			if finds, times = append(finds, f), append(times, f.Violation.FoundAfter+f.Violation.ShrunkIn); *verbose {
				log.Printf("seed %d: %v\nwhen fixed: %v", seed, f.Result, f.onFixed)
			}
		}
		fuzzed := "not tried"
		if *fuzzing {
			var err error
			if fuzzed, err = b.fuzz(r); err != nil {
				return err
			}
		}
		fmt.Printf("| %s %s | %s (%s) | `%s` | %d of %d | %s | %s |\n",
			strings.TrimPrefix(b.module, "github.com/"), short(b.buggy), b.what, b.reference, b.invariant, len(finds), *seeds, b.summary(finds), fuzzed)
	}
	if len(times) == 0 {
		return errors.New("no bug was searched for")
	}
	fmt.Printf("\nThe median time to find and shrink, over all %d searches, is %.3f s.\n", len(times), median(times).Seconds())
	return nil
}

// short cuts a pseudo-version down to its date.
func short(version string) string {
	if stamp, ok := strings.CutPrefix(version, "v0.0.0-"); ok {
		return stamp[:4] + "-" + stamp[4:6] + "-" + stamp[6:8]
	}
	return version
}

// summary gives median times, the most steps, and the replays of all seeds together.
func (b bug) summary(finds []*find) string {
	if len(finds) == 0 {
		return " | | | | "
	}
	var found, shrunk []time.Duration
	var steps, reproduced, replays, passes int
	for _, f := range finds {
		found, shrunk = append(found, f.Violation.FoundAfter), append(shrunk, f.Violation.ShrunkIn)
		steps = max(steps, f.steps)
		reproduced, replays = reproduced+f.Violation.Reproduced, replays+f.Violation.Replays
		if f.onFixed == nil {
			passes++
		}
	}
	fixed := fmt.Sprintf("%d of %d", passes, len(finds))
	if b.fixed == "" {
		fixed = "no fix yet"
	}
	return fmt.Sprintf("%.2f s | %.2f s | %d | %d%% | %s",
		median(found).Seconds(), median(shrunk).Seconds(), steps, 100*reproduced/max(replays, 1), fixed)
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

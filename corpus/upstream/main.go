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
	"strconv"
	"strings"
	"time"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
)

var (
	seeds   = flag.Int("seeds", 10, "how many seeds to try for each bug")
	replays = flag.Int("replays", 100, "how many fresh processes replay each find")
	only    = flag.String("only", "", "only the bugs whose reference contains this")
	fuzzing = flag.Bool("fuzz", false, "also fuzz for each bug")
	verbose = flag.Bool("v", false, "print each violation")
	races   = flag.Duration("races", 0, "instead, print for bench/races the CPU time to find each race, beside a stress test with this limit")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	measure := printRecord
	if *races > 0 {
		measure = printRaces
	}
	dir, err := os.MkdirTemp("", "upstream-")
	if err == nil {
		err = errors.Join(measure(&rig.Rig{Dir: dir}), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func printRecord(r *rig.Rig) error {
	heading := "| Library | Bug | Invariant | Seeds | Find | Shrink | Steps | Switches | Replays | Passes when fixed |"
	if *fuzzing {
		heading += " Fuzzing |"
	}
	fmt.Printf("%s\n|%s\n", heading, strings.Repeat("---|", strings.Count(heading, "|")-1))
	var times []time.Duration // to find and shrink, where a miss is the longest of all
	for _, b := range known {
		if !strings.Contains(b.reference, *only) {
			continue
		}
		var finds []*find
		for seed := 1; seed <= *seeds; seed++ {
			f, err := b.hunt(r, seed, *replays)
			if err != nil {
				return err
			}
			if f == nil {
				times = append(times, math.MaxInt64)
				continue
			}
			finds, times = append(finds, f), append(times, f.Violation.FoundAfter+f.Violation.ShrunkIn)
			if *verbose {
				log.Printf("seed %d: %v\nwhen fixed: %v", seed, f.Result, f.onFixed)
			}
		}
		row := fmt.Sprintf("| %s %s | %s (%s) | `%s` | %d of %d | %s |",
			strings.TrimPrefix(b.module, "github.com/"), short(b.buggy), b.what, b.reference, b.invariant, len(finds), *seeds, b.summary(finds))
		if *fuzzing {
			fuzzed, err := b.fuzz(r)
			if err != nil {
				return err
			}
			row += " " + fuzzed + " |"
		}
		fmt.Println(row)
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

// summary gives median times, the most steps and switches, and the replays of all seeds together.
func (b bug) summary(finds []*find) string {
	if len(finds) == 0 {
		return " | | | | | "
	}
	var found, shrunk []time.Duration
	var steps, switches, replayed, passes int
	for _, f := range finds {
		found, shrunk = append(found, f.Violation.FoundAfter), append(shrunk, f.Violation.ShrunkIn)
		steps, switches, replayed = max(steps, f.steps), max(switches, f.switches), replayed+f.replayed
		if f.onFixed == nil {
			passes++
		}
	}
	fixed := fmt.Sprintf("%d of %d", passes, len(finds))
	if b.fixed == "" {
		fixed = "not tried"
	}
	forced := strconv.Itoa(switches)
	if switches == unlisted {
		forced = "too many to list"
	}
	return fmt.Sprintf("%.2f s | %.2f s | %d | %s | %d of %d | %s",
		median(found).Seconds(), median(shrunk).Seconds(), steps, forced, replayed, len(finds)*(*replays), fixed)
}

func median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

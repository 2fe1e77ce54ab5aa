// Command player runs one GoKer kernel again and again: under racetest if it is built
// with the scheduler, and plainly if not. The command goker builds it, and adds the kernels.
//
// Its arguments are patterns for the goroutines that the kernel's bug leaves blocked.
// It prints a line for each run: "shown" or "other" with what went wrong, or "passed".
// It ends at the first that is shown, or when the process is unfit for another.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sched"
)

var (
	kernels = map[string]func(){}
	// pass numbers the run. A kernel takes it for the counter of its loop.
	pass int
)

//nolint:unused // the kernels' scaffolding names it, though that never runs
const yieldCount = 0

//nolint:unused // the kernels call it
func register(name string, entry func()) { kernels[name] = entry }

// An outcome is what one run showed.
type outcome struct {
	// trouble is empty if nothing went wrong.
	trouble string
	// hangs says that the trouble is with goroutines that never end.
	hangs bool
	// leftovers is as in [play.Outcome].
	leftovers int
}

func main() {
	name, seed := flag.String("kernel", "", "its name"), flag.Uint64("seed", 1, "for the schedules")
	from, to := flag.Int("from", 0, "the first run"), flag.Int("to", 1, "the run after the last")
	flag.Parse()
	entry := kernels[*name]
	known, err := regexp.Compile(strings.Join(flag.Args(), "|"))
	if entry == nil || flag.NArg() == 0 || err != nil {
		log.Fatalf("want a kernel and valid patterns, got %q and %q", *name, flag.Args())
	}
	past := census{}
	run := func() outcome { return runPlainly(entry, past) }
	if sched.On() {
		plan, err := play.NewPlan(racetest.Target{Name: *name, Run: func() error { entry(); return nil }})
		if err != nil {
			log.Fatal(err)
		}
		run = func() outcome { return runScheduled(plan, *seed) }
	}

	past.take()
	leftovers := 0
	for pass = *from; pass < *to && leftovers < play.MaxLeftovers; pass++ {
		out := run()
		leftovers += out.leftovers
		if out.trouble == "" {
			fmt.Println("passed")
			continue
		}
		if left := past.take(); out.hangs && !slices.ContainsFunc(left, active) && slices.ContainsFunc(left, known.MatchString) {
			fmt.Println("shown", out.trouble)
			return
		}
		fmt.Println("other", out.trouble)
	}
}

// allowance is the work that one schedule may take. A search allows a second, but some
// kernels never end unless they hang, and a schedule that is cut short shows nothing.
const allowance = 50 * time.Millisecond

func runScheduled(plan *play.Plan, seed uint64) outcome {
	scenario := plan.Draw(rand.New(rand.NewPCG(seed, uint64(pass))), int64(pass), play.Traits{})
	played := plan.Run(nil, scenario, play.Options{Allowance: allowance})
	out := outcome{leftovers: played.Leftovers}
	switch {
	case len(played.Findings) > 0:
		broken := played.Findings[0].Invariant
		out.trouble = strings.TrimPrefix(broken, plan.Contract+".no-")
		out.hangs = broken == plan.NoDeadlock.Name || broken == plan.NoLeak.Name || broken == plan.NoSpin.Name
	case played.Stall != nil:
		out.trouble = "stall"
	case played.Checks[slices.Index(plan.Invariants, plan.NoLeak)] == 0:
		out.trouble = "unjudged"
	}
	return out
}

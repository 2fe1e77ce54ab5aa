package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"
)

var packages = []string{"interval", "pool", "runner"}

func main() {
	log.SetFlags(0)
	only := regexp.MustCompile("")
	flag.TextVar(only, "run", only, "try only the mutants whose names match this `regexp`")
	effort := flag.Float64("effort", 1, "of the last search, where 1 is that of a plain go test")
	seed := flag.Int("seed", 1, "of the first search")
	jobs := flag.Uint("jobs", uint(runtime.NumCPU()), "how many mutants to try at once")
	defaults := flag.Bool("defaults", false, "turn off what the targets promise beyond their contracts' defaults")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, only, &court{efforts: []float64{*effort / 20, *effort}, seed: *seed, defaults: *defaults}, max(*jobs, 1))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, only *regexp.Regexp, c *court, jobs uint) error {
	mutants, err := load(packages)
	if err != nil {
		return err
	}
	classes, err := leftOut(leftOutText, mutants)
	if err != nil {
		return err
	}
	mutants = slices.DeleteFunc(mutants, func(m *mutant) bool { return !only.MatchString(m.name) })
	if len(mutants) == 0 {
		return fmt.Errorf("no mutant's name matches %v", only)
	}
	dir, err := os.MkdirTemp("", "mutation")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // there is nothing to do about it
	if c.binary, err = build(dir, mutants); err != nil {
		return err
	}
	for _, pkg := range packages {
		if slices.ContainsFunc(mutants, func(m *mutant) bool { return m.pkg() == pkg }) {
			if o := c.try(ctx, pkg, 0); o != (outcome{}) {
				return fmt.Errorf("unmutated, impl/%s does not pass: %+v", pkg, o)
			}
		}
	}
	outcomes := tryAll(ctx, c, mutants, jobs)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	writeTable(os.Stdout, mutants, outcomes, classes)
	var errs []error
	for i, m := range mutants {
		switch violated, listed := outcomes[i].violated, classes[m.name]; {
		case violated == "" && listed == "":
			fmt.Println("survived:", m.name)
		case violated != "" && listed != "":
			errs = append(errs, fmt.Errorf("%s is listed as %s, but breaks %s", m.name, listed, violated))
		}
	}
	return errors.Join(errs...)
}

// tryAll logs each outcome as it comes.
func tryAll(ctx context.Context, c *court, mutants []*mutant, jobs uint) []outcome {
	outcomes, turns := make([]outcome, len(mutants)), make(chan struct{}, jobs)
	var trying sync.WaitGroup
	for i, m := range mutants {
		turns <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		trying.Go(func() {
			defer func() { <-turns }()
			began := time.Now()
			o := c.try(ctx, m.pkg(), m.id)
			verdict := "passed"
			if o.trouble != nil {
				verdict = "not judged: " + o.trouble.Error()
			}
			log.Printf("%d/%d\t%.1fs\t%s\t%s", i+1, len(mutants), time.Since(began).Seconds(), cmp.Or(o.violated, verdict), m.name)
			outcomes[i] = o
		})
	}
	trying.Wait()
	return outcomes
}

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
	"github.com/shakedown/shakedown/cmd/runner/internal/drive"
	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
)

type checkFlags struct {
	budget    budget
	seed      int64
	out       string
	only      []string
	race      bool
	fuzzCache string
	shard     shard
	baseline  string
}

func newCheck() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [packages]",
		Short: "Search every target in these packages and write a report",
		Long: `Check finds the tests that hold targets in these packages (by default ./...),
searches each target for a scenario that breaks an invariant, and writes
report.json, report.html, report.md and junit.xml. It also fuzzes every ordinary
fuzz test, and runs none of the other tests.

Each violation is shrunk and saved under its package's testdata/shakedown, where
go test and later checks replay it.

A finished report in --out stays until this run has finished too. Until then, what
it finds is kept in the folder "partial" there.`,
		Example: `  runner check
  runner check --budget 10m --out nightly ./pool/... ./limit
  runner check --seed 7 --race --only props
  runner check --baseline v1.json
  runner check --budget 8h --seed 7 --shard 0/3 --out shard-0
  runner check --budget 8h --only fuzz --fuzz-cache /var/cache/fuzz`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.Var(&f.budget, "budget", "time for the whole search, build time aside (default: about 2s of work a target)")
	flags.Int64Var(&f.seed, "seed", 0, "search with the seed `N` (default: a fresh one)")
	flags.StringVar(&f.out, "out", "shakedown-out", "write every form of the report in `DIR`")
	flags.StringSliceVar(&f.only, "only", nil, "run only these `searches`: "+searchNames())
	flags.BoolVar(&f.race, "race", false, "build the tests with the race detector")
	flags.StringVar(&f.fuzzCache, "fuzz-cache", "", "keep the fuzzer's generated inputs in `DIR` (default: Go's cache)")
	flags.Var(&f.shard, "shard", "search part I of N, from 0 (default: $"+indexEnv+"/$"+countEnv+", if set)")
	flags.StringVar(&f.baseline, "baseline", "", "replay the violations of the report in `FILE`, and say what changed")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, patterns []string) error {
	searches, err := searchesNamed(f.only)
	if err != nil {
		return usageError(cmd, err)
	}
	if f.out == "" {
		return usageError(cmd, errors.New("--out is empty, want a directory"))
	}
	if err := f.shard.orFromJob(); err != nil {
		return err
	}
	baseline, err := loadBaseline(cmd, f.baseline)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("seed") {
		f.seed = rand.Int64N(1e9) // short enough to type, and exact in any JSON tool
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	display := progress.New(cmd.ErrOrStderr())
	out := outDir(f.out)
	r, err := drive.Check{
		Patterns: orAll(patterns), Searches: searches, Seed: f.seed, Budget: time.Duration(f.budget), Race: f.race,
		FuzzCache: f.fuzzCache, Display: display, Save: out.saver(display.Log), Shard: drive.Shard(f.shard), Baseline: baseline,
	}.Run(ctx)
	if err != nil {
		return err
	}
	noteBaseline(r, baseline)
	return out.saveAndPrint(cmd, r, exitAgainst(baseline, r.ExitCode()))
}

func searchesNamed(names []string) ([]discover.Search, error) {
	if len(names) == 0 {
		return discover.Searches, nil
	}
	var searches []discover.Search
	for _, name := range names {
		i := slices.IndexFunc(discover.Searches, func(s discover.Search) bool { return s.Name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("--only has %q, want some of %s", name, searchNames())
		}
		searches = append(searches, discover.Searches[i])
	}
	return searches, nil
}

func searchNames() string {
	var names []string
	for _, s := range discover.Searches {
		names = append(names, s.Name)
	}
	return strings.Join(names, ",")
}

// Command goker counts how many of the GoKer kernels racetest shows, beside plain
// repetition on the stock runtime. The kernels are concurrency bugs from real projects.
// Go ships them as test data, and they are read from GOROOT. In the folder bench:
//
//	go run ./goker -seeds 10
//
// The method and the figures are in docs/figures.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
)

type options struct {
	runs, seeds                  int
	only                         string
	yields, racetest, repetition bool
}

func main() {
	var o options
	flag.IntVar(&o.runs, "runs", 1000, "the most schedules, or plain runs, in one search")
	flag.IntVar(&o.seeds, "seeds", 1, "how many searches each kernel gets, with seeds from 1")
	flag.StringVar(&o.only, "only", "", "a regular expression for the names of the kernels to search")
	flag.BoolVar(&o.yields, "yields", false, "keep the calls of runtime.Gosched inside the kernels")
	flag.BoolVar(&o.racetest, "racetest", true, "search with racetest")
	flag.BoolVar(&o.repetition, "repetition", true, "search by plain repetition")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	columns, err := measure(ctx, o)
	stop()
	if err == nil {
		err = write(os.Stdout, columns)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "goker:", err)
		os.Exit(1)
	}
}

// A column holds what one way of running found: for each kernel, a search for each seed.
type column struct {
	title     string
	scheduled bool
	seeds     int
	searches  map[string][]search
}

func measure(ctx context.Context, o options) (columns []column, err error) {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return nil, err
	}
	goroot, err := goCommand(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	kernels, err := readKernels(goroot, o.yields)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(kernels), func(k kernel) bool { return !only.MatchString(k.name) })
	if len(chosen) == 0 || o.runs < 1 || o.seeds < 1 || !o.racetest && !o.repetition {
		return nil, errors.New("it takes at least one kernel, one run, one seed and one way to search")
	}
	dir, err := os.MkdirTemp("", "goker")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	if o.racetest {
		columns = append(columns, column{"racetest", true, o.seeds, map[string][]search{}})
	}
	if o.repetition {
		columns = append(columns, column{"repetition", false, o.seeds, map[string][]search{}})
	}
	for _, c := range columns {
		p, err := buildPlayer(ctx, dir, kernels, c.scheduled)
		if err != nil {
			return nil, err
		}
		for _, k := range chosen {
			for seed := 1; seed <= o.seeds; seed++ {
				s, err := p.search(ctx, k, seed, o.runs)
				if err != nil {
					return nil, err
				}
				c.searches[k.name] = append(c.searches[k.name], s)
			}
		}
	}
	return columns, nil
}

// missed returns the kernels that a seed did not show.
func (c column) missed(seed int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.searches)), func(name string) bool { return c.searches[name][seed-1].first > 0 })
}

// firsts returns, in order, the runs that it took to each find.
func firsts(searches []search) (runs []int) {
	for _, s := range searches {
		if s.first > 0 {
			runs = append(runs, s.first)
		}
	}
	slices.Sort(runs)
	return runs
}

func cell(searches []search) string {
	runs := firsts(searches)
	text := fmt.Sprintf("%d of %d", len(runs), len(searches))
	if len(runs) > 0 {
		text += fmt.Sprintf(", median %d, most %d", runs[len(runs)/2], runs[len(runs)-1])
	}
	return text
}

func notes(searches []search) string {
	var words []string
	others := map[string]int{}
	for _, s := range searches {
		if s.first > 0 && !slices.Contains(words, s.as) {
			words = append(words, s.as)
		}
		for what, n := range s.others {
			others[what] += n
		}
	}
	for _, what := range slices.Sorted(maps.Keys(others)) {
		words = append(words, fmt.Sprintf("(other: %d %s)", others[what], what))
	}
	return strings.Join(words, " ")
}

func write(out io.Writer, columns []column) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "kernel")
	for _, c := range columns {
		fmt.Fprintf(w, "\t%s\tshown as", c.title)
	}
	for _, name := range slices.Sorted(maps.Keys(columns[0].searches)) {
		fmt.Fprint(w, "\n", name)
		for _, c := range columns {
			fmt.Fprintf(w, "\t%s\t%s", cell(c.searches[name]), notes(c.searches[name]))
		}
	}
	fmt.Fprintln(w)
	for _, c := range columns {
		fmt.Fprintf(w, "\n%s, all searches: %s\n", c.title, cell(slices.Concat(slices.Collect(maps.Values(c.searches))...)))
		for seed := 1; seed <= c.seeds; seed++ {
			missed := c.missed(seed)
			fmt.Fprintf(w, "  seed %d shows %d of %d, and misses %v\n", seed, len(c.searches)-len(missed), len(c.searches), missed)
		}
	}
	return w.Flush()
}

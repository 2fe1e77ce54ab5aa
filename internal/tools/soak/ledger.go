package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

// A ledger sums up searches by target.
type ledger struct {
	mu     sync.Mutex
	counts map[string]counts
	lines  []string
	alarms []error
}

type counts struct{ searches, scenarios, blamed, inconclusive int64 }

func (c counts) plus(d counts) counts {
	return counts{c.searches + d.searches, c.scenarios + d.scenarios, c.blamed + d.blamed, c.inconclusive + d.inconclusive}
}

// add takes the report of one search.
func (l *ledger) add(dir string, r *report.Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	target := r.Targets[0]
	name, one := dir+" "+target.Name, counts{searches: 1, scenarios: target.Scenarios}
	line := fmt.Sprintf("%s, seed %d:", name, r.Seed)
	for _, result := range r.Results {
		switch result.Verdict {
		case contract.Held:
			continue
		case contract.Violated, contract.Waived:
			one.blamed = 1
			l.alarms = append(l.alarms, fmt.Errorf("%s, seed %d:\n%v", name, r.Seed, result))
		case contract.Inconclusive:
			one.inconclusive = 1
		case contract.NotExercised:
		}
		line += fmt.Sprintf(" %s=%s", result.Invariant, result.Verdict)
	}
	if r.Partial || target.Error != "" {
		l.alarms = append(l.alarms, fmt.Errorf("%s, seed %d: the search did not finish: %s", name, r.Seed, target.Error))
	}
	if l.counts == nil {
		l.counts = map[string]counts{}
	}
	l.counts[name], l.lines = l.counts[name].plus(one), append(l.lines, line+"\n")
}

// verdicts has a line for each search, with those of its verdicts that are not held.
func (l *ledger) verdicts() string { return strings.Join(slices.Sorted(slices.Values(l.lines)), "") }

// summarize writes a table, and returns the false alarms.
func (l *ledger) summarize(w io.Writer) error {
	if len(l.counts) == 0 {
		return errors.New("nothing was searched")
	}
	table, total := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), counts{}
	row := func(name string, c counts) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", name, c.searches, c.scenarios, c.blamed, c.inconclusive)
	}
	fmt.Fprintln(table, "target\tsearches\tscenarios\tblamed\tinconclusive")
	for _, name := range slices.Sorted(maps.Keys(l.counts)) {
		row(name, l.counts[name])
		total = total.plus(l.counts[name])
	}
	row(fmt.Sprint("all ", len(l.counts)), total)
	return errors.Join(table.Flush(), errors.Join(l.alarms...))
}

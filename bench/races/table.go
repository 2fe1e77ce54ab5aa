package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// goal is how many times less CPU a search should take, for the middle race.
const goal = 10

// An estimate is the range in which a value lies. A try that was given up has no upper end.
type estimate struct{ least, most float64 }

func (e estimate) over(divisor estimate) estimate {
	return estimate{e.least / divisor.most, e.most / divisor.least}
}

func (e estimate) String() string {
	switch {
	case e.least == e.most:
		return rounded(e.least)
	case e.least == 0 && math.IsInf(e.most, 1):
		return "unknown"
	case e.least == 0:
		return "under " + rounded(e.most)
	case math.IsInf(e.most, 1):
		return "over " + rounded(e.least)
	}
	return rounded(e.least) + " to " + rounded(e.most)
}

func rounded(x float64) string {
	if x >= 10 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.2g", x)
}

func median(values []estimate) estimate {
	var least, most []float64
	for _, v := range values {
		least, most = append(least, v.least), append(most, v.most)
	}
	return estimate{middle(least), middle(most)}
}

func middle(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// summarize returns the median milliseconds to a find, and how many tries came to one.
func summarize(tries []try) (milliseconds estimate, found int) {
	var times []estimate
	for _, t := range tries {
		e := estimate{t.CPU.Seconds() * 1000, math.Inf(1)}
		if t.Found {
			e.most = e.least
			found++
		}
		times = append(times, e)
	}
	return median(times), found
}

// table returns a row of Markdown for each race, and the median of their ratios.
func table(timings []timing) string {
	var text strings.Builder
	text.WriteString("| Race | Shakedown, CPU ms | Found | Stress test, CPU ms | Found | Ratio |\n|---|---|---|---|---|---|\n")
	var ratios []estimate
	for _, t := range timings {
		search, searchFinds := summarize(t.Search)
		stress, stressFinds := summarize(t.Stress)
		ratio := stress.over(search)
		ratios = append(ratios, ratio)
		fmt.Fprintf(&text, "| %s | %v | %d of %d | %v | %d of %d | %v |\n", t.Race, search, searchFinds, len(t.Search), stress, stressFinds, len(t.Stress), ratio)
	}
	fmt.Fprintf(&text, "\nThe median ratio of a stress test's CPU time to Shakedown's is %v. The goal is %d.\n", median(ratios), goal)
	return text.String()
}

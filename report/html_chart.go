package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

// A chart is a gauge as steps. Its paths are in a box of 100 by 100 that is
// stretched to fit.
type chart struct {
	Name, Summary string
	// Value and Bound are lines, and Over the area by which one passes the other.
	Value, Bound, Over string
	Levels             []level
	Ticks              []tick
	Faults             []float64
	// Ordered says that the points are evenly spaced, and not to scale in time.
	Ordered bool
	// Broken is where the violation is marked, if Marked.
	Broken float64
	Marked bool
	excess float64
}

type level struct {
	Y    float64
	Text string
}

// The plot's place in the chart, as the template has it.
const plotTop, plotHeight = 18, 120

func drawChart(g Gauge, events []Event, v *Violation) chart {
	c := chart{Name: g.Name}
	xs := c.place(g.Points, events, v)
	low, high, peak, worst := 0.0, 0.0, g.Points[0], g.Points[0]
	for _, p := range g.Points {
		low, high = min(low, p.Value, p.Bound), max(high, p.Value, p.Bound)
		if p.Value > peak.Value {
			peak = p
		}
		if p.Bound != 0 && p.Value-p.Bound > c.excess {
			c.excess, worst = p.Value-p.Bound, p
		}
	}
	if high == low {
		high++
	}
	y := func(value float64) float64 { return round(100 * ((high/2 - value/2) / (high/2 - low/2))) }
	c.trace(g.Points, xs, y)

	c.Summary = fmt.Sprintf("starts at %s, peaks at %s", number(g.Points[0].Value), number(peak.Value))
	if c.excess > 0 {
		c.Summary += fmt.Sprintf("; at worst %s against a bound of %s", number(worst.Value), number(worst.Bound))
	} else {
		worst = peak
		if peak.Bound != 0 {
			c.Summary += ", within its bound of " + number(peak.Bound)
		}
	}
	plateau := longestOver(g.Points, xs)
	for _, value := range []float64{high, low, plateau.Value, cmp.Or(plateau.Bound, worst.Bound)} {
		at := round(plotTop + y(value)*plotHeight/100)
		if !slices.ContainsFunc(c.Levels, func(l level) bool { return math.Abs(l.Y-at) < 11 }) {
			c.Levels = append(c.Levels, level{at, number(value)})
		}
	}
	return c
}

// longestOver returns the widest plateau that is over its bound, or a zero Point.
func longestOver(points []Point, xs []float64) (longest Point) {
	widest := 15.0 // percent; a narrower one is a step like any other
	for i, p := range points {
		if width := xs[i+1] - xs[i]; p.Bound != 0 && p.Value > p.Bound && width > widest {
			longest, widest = p, width
		}
	}
	return longest
}

// place returns where each point begins, and then where the last one ends. Time is
// to scale unless that would hide a step under another.
func (c *chart) place(points []Point, events []Event, v *Violation) []float64 {
	const right = 94 // leaves room to see the last value
	start, end := points[0].At, points[len(points)-1].At
	for i := 1; i < len(points); i++ {
		c.Ordered = c.Ordered || points[i].At <= points[i-1].At
	}
	if c.Marked = v != nil && v.At >= start; c.Marked {
		end = max(end, v.At)
	}
	at := func(t time.Duration) float64 { return round(right * float64(t-start) / float64(max(end-start, 1))) }
	var xs []float64
	for i, p := range points {
		x := at(p.At)
		if c.Ordered {
			x = round(right * float64(i) / float64(len(points)-1))
		}
		xs = append(xs, x)
		if c.Marked && p.At <= v.At {
			c.Broken = x
		}
	}
	c.Ticks = []tick{{0, human.Duration(start), "first"}}
	if end > start {
		c.Ticks = append(c.Ticks, tick{right, human.Duration(end), "last"})
	}
	if !c.Ordered {
		if c.Marked {
			c.Broken = at(v.At)
		}
		for _, e := range events {
			if e.Fault && e.At >= start && e.At <= end {
				c.Faults = append(c.Faults, at(e.At))
			}
		}
	}
	return append(xs, 100)
}

func (c *chart) trace(points []Point, xs []float64, y func(float64) float64) {
	var value, bound, over strings.Builder
	fmt.Fprintf(&value, "M%g %g", xs[0], y(points[0].Value))
	for i, p := range points {
		from, to := xs[i], xs[i+1]
		fmt.Fprintf(&value, "V%gH%g", y(p.Value), to)
		if p.Bound == 0 {
			continue
		}
		if i == 0 || points[i-1].Bound == 0 {
			fmt.Fprintf(&bound, "M%g %g", from, y(p.Bound))
		}
		fmt.Fprintf(&bound, "V%gH%g", y(p.Bound), to)
		if p.Value > p.Bound {
			fmt.Fprintf(&over, "M%g %gH%gV%gH%gZ", from, y(p.Value), to, y(p.Bound), from)
		}
	}
	c.Value, c.Bound, c.Over = value.String(), bound.String(), over.String()
}

func number(x float64) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e7 {
		return human.Count(int64(x))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

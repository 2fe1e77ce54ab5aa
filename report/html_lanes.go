package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/internal/text/human"
)

// A drawing is the geometry of one scenario. Every X is a percentage and every Y is
// in pixels, so that it fits any width while its text keeps its size.
type drawing struct {
	// Lanes has the timeline, and then the schedule.
	Lanes  []*lanes
	Charts []chart
}

// lanes has a row for each actor. Events are evenly spaced in the order that they
// happened, because many share an instant and others are days apart.
type lanes struct {
	Title string
	// Depth is the height of the rows, and Floor where they end.
	Height, Depth, Floor int
	Rows                 []laneRow
	Marks                []mark
	// Instants are the stretches of the axis that share one time.
	Instants []span
	Gaps     []float64
	Ticks    []tick
	// Broken is where the violation is marked, or 0.
	Broken float64
}

type laneRow struct {
	Name string
	Y    int
}

type mark struct {
	Event
	N, Y int
	X    float64
}

type span struct{ X, Width float64 }

type tick struct {
	X           float64
	Text, Class string
}

const laneTop, laneHeight, axisHeight = 18, 28, 22

func (f finding) draw() drawing {
	// A violation's gauges stop when it is found. Where the target kept the rest of
	// the same scenario, that shows how far things went.
	gauges := slices.Clone(f.Violation.Gauges)
	for i, g := range gauges {
		for _, whole := range f.whole {
			if n := len(g.Points); whole.Name == g.Name && len(whole.Points) > n && slices.Equal(whole.Points[:n], g.Points) {
				gauges[i] = whole
			}
		}
	}
	d := draw(f.Violation.Timeline, gauges, f.Violation)
	if events := f.Violation.Schedule; len(events) > 0 {
		d.Lanes = append(d.Lanes, drawLanes("The schedule, line by line,", events, f.Violation))
	}
	return d
}

// draw lays a scenario out. v is nil if it broke nothing.
func draw(events []Event, gauges []Gauge, v *Violation) drawing {
	var d drawing
	if len(events) > 0 {
		d.Lanes = []*lanes{drawLanes("Who did what", events, v)}
	}
	for _, g := range gauges {
		if len(g.Points) > 0 {
			d.Charts = append(d.Charts, drawChart(g, events, v))
		}
	}
	// The gauge that went furthest past its bound most likely explains the violation.
	slices.SortStableFunc(d.Charts, func(a, b chart) int { return cmp.Compare(b.excess, a.excess) })
	return d
}

func drawLanes(title string, events []Event, v *Violation) *lanes {
	slots := len(events)
	for _, e := range events {
		if e.Omitted > 0 {
			slots++
		}
	}
	if v != nil {
		slots++
	}
	l, rows := &lanes{Title: title}, map[string]int{}
	width, x, began := 100/float64(slots), 0.0, 0.0
	var ticks []tick
	for i, e := range events {
		if e.Omitted > 0 {
			l.Gaps = append(l.Gaps, round(x+width/2))
			x += width
		}
		if _, ok := rows[e.Lane]; !ok {
			rows[e.Lane] = laneTop + len(l.Rows)*laneHeight + laneHeight/2
			l.Rows = append(l.Rows, laneRow{clip(strings.Replace(cmp.Or(e.Lane, "scenario"), "goroutine ", "g", 1), 11), rows[e.Lane]})
		}
		l.Marks = append(l.Marks, mark{Event: e, N: i + 1, X: round(x + width/2), Y: rows[e.Lane]})
		if i == 0 || e.At != events[i-1].At || e.Omitted > 0 {
			began = x
			ticks = append(ticks, tick{X: round(x + width/2), Text: human.Duration(e.At)})
		} else if next := i + 1; next == len(events) || events[next].At != e.At || events[next].Omitted > 0 {
			l.Instants = append(l.Instants, span{round(began + width/20), round(x + width*0.9 - began)})
		}
		x += width
	}
	if v != nil {
		l.Broken = round(x + width/2)
		ticks = append(ticks, tick{X: l.Broken, Text: human.Duration(v.At)})
	}
	l.Depth = len(l.Rows) * laneHeight
	l.Floor = laneTop + l.Depth
	l.Height, l.Ticks = l.Floor+axisHeight, thin(ticks)
	return l
}

// thin keeps the first and the last tick, and those between that have room on a
// wide screen.
func thin(ticks []tick) []tick {
	const perLetter = 1.2 // percent of the narrowest axis that shows them
	apart := func(a, b tick) bool { return b.X-a.X > perLetter*float64(len(a.Text)+len(b.Text)+2)/2 }
	kept, last := []tick{ticks[0]}, ticks[len(ticks)-1]
	if len(last.Text) > 5 {
		last.Class = "last" // centred, it would stick out
	}
	if len(ticks) == 1 {
		return kept
	}
	for _, t := range ticks[1 : len(ticks)-1] {
		if apart(kept[len(kept)-1], t) && last.X-t.X > perLetter*float64(len(last.Text)+len(t.Text)) {
			t.Class = "between"
			kept = append(kept, t)
		}
	}
	return append(kept, last)
}

func round(x float64) float64 { return math.Round(x*100) / 100 }

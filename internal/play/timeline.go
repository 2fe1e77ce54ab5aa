package play

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shakedown/shakedown/report"
)

// A timeline keeps the start and the end of a scenario, however long it is.
const headNotes, tailNotes, lastLogs = 5, 9, 5

type timeline struct {
	notes []note // the head, and then the tail as a ring
	count int64
	tail  int64
	logs  []logged
	ended bool
	// last, if set, is the last step to be shown.
	last   *int64
	gauges []report.Gauge
}

type note struct {
	at           time.Duration
	step         int64
	lane, format string
	args         []any
	fault        bool
}

// A logged line remembers how many notes came before it.
type logged struct {
	note
	after int64
}

func (t *timeline) log(n note) {
	if !t.ended {
		t.logs = append(t.logs[max(0, len(t.logs)+1-lastLogs):], logged{n, t.count})
	}
}

// clone returns the timeline as it stands, with no more to be added.
func (t *timeline) clone() timeline {
	c := *t
	c.notes, c.logs, c.gauges, c.ended = slices.Clone(t.notes), slices.Clone(t.logs), slices.Clone(t.gauges), true
	for i := range c.gauges {
		c.gauges[i].Points = slices.Clone(c.gauges[i].Points)
	}
	return c
}

func (t *timeline) add(n note) {
	if t.ended {
		return
	}
	if t.count < headNotes+t.tail {
		t.notes = append(t.notes, n)
	} else {
		t.notes[t.slot(t.count)] = n
	}
	t.count++
}

func (t *timeline) cutAfter(step int64) { t.last = &step }

// Limits on what is measured. Past maxPoints, every other point is dropped.
const maxGauges, maxPoints = 8, 200

func (t *timeline) measure(name string, p report.Point) {
	i := slices.IndexFunc(t.gauges, func(g report.Gauge) bool { return g.Name == name })
	if sum := p.Value + p.Bound; t.ended || math.IsNaN(sum) || math.IsInf(sum, 0) || i < 0 && len(t.gauges) == maxGauges {
		return
	}
	if i < 0 {
		i, t.gauges = len(t.gauges), append(t.gauges, report.Gauge{Name: name})
	}
	points := t.gauges[i].Points
	if n := len(points); n > 0 && points[n-1].Value == p.Value && points[n-1].Bound == p.Bound {
		return
	}
	if len(points) == maxPoints {
		for j := range maxPoints / 2 {
			points[j] = points[2*j]
		}
		points = points[:maxPoints/2]
	}
	t.gauges[i].Points = append(points, p)
}

func (t *timeline) slot(i int64) int64 {
	if i < headNotes {
		return i
	}
	return headNotes + (i-headNotes)%t.tail
}

func (t *timeline) events() (events []report.Event) {
	show := func(n note, omitted int64) {
		if t.last == nil || n.step <= *t.last {
			events = append(events, report.Event{At: n.at, Lane: n.lane, Text: fmt.Sprintf(n.format, n.args...), Fault: n.fault, Omitted: omitted})
		}
	}
	logs := t.logs
	for i := int64(0); i <= t.count; i++ {
		var omitted int64
		if i == headNotes {
			omitted = t.count - int64(len(t.notes))
			i += omitted
		}
		for ; len(logs) > 0 && logs[0].after <= i; logs = logs[1:] {
			show(logs[0].note, omitted)
			omitted = 0
		}
		if i < t.count {
			show(t.notes[t.slot(i)], omitted)
		}
	}
	return events
}

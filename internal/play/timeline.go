package play

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/report"
)

// A timeline keeps the start and the end of a scenario, however long it is.
const headNotes, tailNotes = 5, 9

type timeline struct {
	notes []note // the head, and then the tail as a ring
	count int64
	ended bool
}

type note struct {
	at           time.Duration
	lane, format string
	args         []any
}

func (t *timeline) add(n note) {
	if t.ended {
		return
	}
	if len(t.notes) < headNotes+tailNotes {
		t.notes = append(t.notes, n)
	} else {
		t.notes[slot(t.count)] = n
	}
	t.count++
}

func slot(i int64) int64 {
	if i < headNotes {
		return i
	}
	return headNotes + (i-headNotes)%tailNotes
}

func (t *timeline) events() []report.Event {
	var events []report.Event
	for i := int64(0); i < t.count; i++ {
		var omitted int64
		if i == headNotes {
			omitted = t.count - int64(len(t.notes))
			i += omitted
		}
		n := t.notes[slot(i)]
		events = append(events, report.Event{At: n.at, Lane: n.lane, Text: fmt.Sprintf(n.format, n.args...), Omitted: omitted})
	}
	return events
}

package breakertest

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// How the service ends a call.
const (
	succeeding = "succeeding"
	failing    = "failing"
	panicking  = "panicking"
)

var (
	outcome = contract.Choice("service", succeeding, failing, panicking)
	which   = contract.Int("which", 0, 0, maxRunning)
	length  = contract.Duration("for", time.Second, 0, 10*maxCooldown)
)

var (
	// opCall makes a call that the service ends at once.
	opCall = &contract.Op{Name: "call", Fields: []*contract.Field{outcome.Field}, Races: true}
	// opSleep, in a race, has the other steps begin at the instant when it ends.
	opSleep = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}, Races: true}
	// opBegin makes a call that runs until a finish step.
	opBegin = &contract.Op{Name: "begin", Fields: []*contract.Field{outcome.Field}, Races: true}
	// opFinish lets one of the running calls come to its end.
	opFinish = &contract.Op{Name: "finish", Fields: []*contract.Field{which.Field}, Races: true}

	allOps = []*contract.Op{opCall, opSleep, opBegin, opFinish}

	// opClose is no step: it comes after the last.
	opClose = &contract.Op{Name: "close"}
)

// maxRace bounds the calls that race, because every order of them is tried.
const maxRace = 5

// do plays one step, or several together, and judges what came of it.
func (d *driver) do(parts ...contract.Step) {
	d.sleep(parts)
	for race := range slices.Chunk(parts, maxRace) {
		var moves []move
		for _, part := range race {
			if m := d.prepare(part); m.call != nil {
				moves = append(moves, m)
			}
		}
		if len(moves) > 0 && !d.broken {
			d.race(moves)
		}
	}
}

// sleep lets the longest sleep among parts pass. In a race it does not settle at the
// end, so that the calls which follow meet whatever the breaker's timers have just begun.
func (d *driver) sleep(parts []contract.Step) {
	var longest time.Duration
	for _, part := range parts {
		if part.Op == opSleep {
			longest = max(longest, length.In(part.Args))
		}
	}
	switch {
	case longest == 0:
		return
	case len(parts) > 1:
		d.run.Sleep(longest - time.Nanosecond)
		time.Sleep(time.Nanosecond)
	default:
		d.run.Sleep(longest)
	}
	d.model.age()
}

// prepare books a step. Its move has no call if there is nothing to do.
func (d *driver) prepare(step contract.Step) move {
	switch step.Op {
	case opCall, opBegin:
		return move{call: d.newCall(outcome.In(step.Args)), arrives: true, ends: step.Op == opCall}
	case opFinish:
		if len(d.running) > 0 {
			i := which.In(step.Args) % len(d.running)
			c := d.running[i]
			d.running = slices.Delete(d.running, i, i+1)
			return move{call: c, ends: true}
		}
	}
	return move{}
}

package chaos

import (
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
)

type steps = []contract.Step

var settle = sleep(startupTime)

// sweep returns each fault once, at each place that has been seen. The first scenarios have no
// fault, and show more places.
func (p *plan) sweep(g *contract.Gen) (all []steps) {
	d := drawer{g, p}
	phases := d.phases()
	for _, ph := range phases {
		all = append(all, ph.with())
	}
	all = slices.Concat(all, d.meddling(), d.loads(), d.lapses(), d.sprung())
	for _, ph := range phases {
		all = slices.Concat(all, d.atEachWrite(ph), d.behind(ph))
	}
	return all
}

// A phase is something that the service has to answer, and what comes before it.
type phase struct {
	before steps
	action contract.Step
}

// with returns the phase, with a fault planned just ahead of its action.
func (ph phase) with(faults ...contract.Step) steps {
	return slices.Concat(ph.before, faults, steps{ph.action, settle})
}

// namespaceActions each follow a unit of work in a phase, as do the deletion and the
// re-creation of each kind of object that the workload makes.
var namespaceActions = steps{opCreate.With(), opDelete.With(fresh.Is(early)), opUpdate.With(), opRelabel.With()}

func isPhaseAction(s *contract.Step) bool {
	return s.Op == opDeleteObject || s.Op == opRecreate ||
		slices.ContainsFunc(namespaceActions, func(action contract.Step) bool { return action.String() == s.String() })
}

func (d drawer) phases() []phase {
	work, actions := opWork.With(), slices.Clone(namespaceActions)
	for _, plural := range d.seen(sawInput) {
		actions = append(actions, opDeleteObject.With(site.Is(plural)), opRecreate.With(site.Is(plural)))
	}
	phases := []phase{{action: work}}
	for _, action := range actions {
		if d.Offers(action.Op) {
			phases = append(phases, phase{steps{work, settle}, action})
		}
	}
	return phases
}

// loads are namespaces and work that come and go.
func (d drawer) loads() []steps {
	work, start, rest := opWork.With(), opStartWork.With(), opSleep.With()
	create, workLate, startLate := opCreate.With(), opWork.With(where.Is(late)), opStartWork.With(where.Is(late))
	return append([]steps{
		{create, workLate, rest, workLate},
		{create, settle, startLate, startLate, opDelete.With()},
		{work, opCreate.With(fresh.Is(early))},
		{contract.Together(start, start, start), rest, contract.Repeat(int64(min(d.pods.Max, 12)+2), start)},
		{opStorm.With(many.Is(4))},
		{opCycle.With()},
		{start, sleep(50 * time.Millisecond), opLeave.With(), work},
	}, d.crowds()...)
}

// crowds returns scenarios with more work than the pods can take: all at once, and
// then piling up, for a service that adds its pods one by one.
func (d drawer) crowds() []steps {
	n, start := int64(d.crowd()), opStartWork.With()
	if n == 0 || d.pods.Max == 0 && d.pods.PerPod == 0 {
		return nil
	}
	crowds := []steps{{contract.Repeat(n, start), opSleep.With()}}
	if d.Offers(opSlowWork) {
		// The first unit must still be under way when the last has its pod.
		gap := min(2*time.Second, (d.Recovery / time.Duration(2*n)).Truncate(time.Millisecond))
		crowds = append(crowds, steps{opSlowWork.With(length.Is(min(d.Recovery, time.Hour))), contract.Repeat(n, start, sleep(gap)), settle})
	}
	return crowds
}

// lapses are the faults that have no site.
func (d drawer) lapses() (all []steps) {
	work, start := opWork.With(), opStartWork.With()
	for _, op := range []*contract.Op{opUpdate, opKillPod, opDropWatches, opRestart, opOutage} {
		if d.Offers(op) {
			all = append(all, steps{work, opSleep.With(), op.With(), settle, work})
		}
	}
	for _, op := range []*contract.Op{opSlowPod, opStuckPod, opQuota, opLagWatches} {
		if d.Offers(op) {
			all = append(all, steps{op.With(), opCreate.With(), opStartWork.With(where.Is(late)), start, start, settle})
		}
	}
	return all
}

// sprung returns each trap at the first call of each site. Panics go first, and each is tried
// on a cold call and on a warm one.
func (d drawer) sprung() []steps {
	work, start, rest := opWork.With(), opStartWork.With(), opSleep.With()
	var panics, others []steps
	for _, op := range traps {
		for _, at := range d.seen(op.Name) {
			switch trap := op.With(site.Is(at)); {
			case op == opCrash || op == opConflict: // each write has its own
			case strings.HasPrefix(at, "list ") || strings.HasPrefix(at, "watch "):
				others = append(others, steps{trap, opCreate.With(), opRestart.With(), settle, work})
			case op == opPanicInCall:
				panics = append(panics, steps{trap, work}, steps{op.With(site.Is(at), when.Is("after")), work})
			case strings.HasPrefix(op.Name, "panic"):
				panics = append(panics, steps{work, rest, trap, work, start, start})
			default:
				others = append(others, steps{trap, work, rest, work, sleep(d.pods.IdleTimeout + time.Minute)})
			}
		}
	}
	return append(panics, others...)
}

// atEachWrite gives each write of a phase a crash before it and after it, an error, a lost reply and a conflict.
func (d drawer) atEachWrite(ph phase) (all []steps) {
	d.counted(sawWrite, append(slices.Clip(ph.before), ph.action), func(at string, n int) {
		trap := func(op *contract.Op, more ...contract.Arg) {
			args := contract.Args{site.Is(at)}
			if n > 1 {
				args = append(args, skip.Is(n-1))
			}
			all = append(all, ph.with(op.With(append(args, more...)...)))
		}
		trap(opCrash)
		trap(opCrash, when.Is("after"))
		trap(opAPIError)
		trap(opAPIError, kind.Is(apiLosesReply))
		if slices.Contains(d.seen(opConflict.Name), at) {
			trap(opConflict)
		}
	})
	return all
}

// behind has the service see a phase late, never, or again.
func (d drawer) behind(ph phase) []steps {
	all := []steps{
		append(ph.with(), opRestart.With()),
		append(ph.with(opLagWatches.With(delay.Is(time.Minute))), opDropWatches.With(resume.Is("expired"))),
	}
	watched := d.seen(sawWatch)
	d.counted(sawChange, append(slices.Clip(ph.before), ph.action), func(plural string, n int) {
		if !slices.Contains(watched, plural) {
			return
		}
		if n == 1 {
			all = append(all, ph.with(opLagWatch.With(site.Is(plural))))
		}
		if d.Offers(opStaleRestart) {
			all = append(all, append(ph.with(), opStaleRestart.With(site.Is(plural), back.Is(n))))
		}
	})
	return all
}

// meddling has someone else delete or edit an object of each resource.
func (d drawer) meddling() (all []steps) {
	add := func(op *contract.Op, plurals []string) {
		for _, plural := range plurals {
			if d.Offers(op) {
				all = append(all, steps{opWork.With(), settle, op.With(site.Is(plural))})
			}
		}
	}
	made := slices.Concat(d.seen(sawInput), d.seen(sawChild), []string{"pods"})
	add(opMissDeletion, slices.DeleteFunc(d.seen(sawWatch), func(plural string) bool { return !slices.Contains(made, plural) }))
	add(opDeleteChild, d.seen(sawChild))
	add(opEditChild, d.seen(sawChild))
	return all
}

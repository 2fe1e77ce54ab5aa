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
	d := generator{g, p}
	phases := d.phases()
	for _, ph := range phases {
		all = append(all, ph.with())
	}
	all = slices.Concat(all, d.outsideEdits(), d.loads(), d.sitelessFaults(), d.trapsAtSites())
	for _, ph := range phases {
		all = slices.Concat(all, d.atEachWrite(ph), d.staleViews(ph))
	}
	restart := phase{steps{opWork.With(), settle}, opRestart.With()}
	return slices.Concat(all, d.atEachWrite(firstStart), d.changesMidway(phases[0]), d.trapsAtLaterSites(append(phases, restart, firstStart)))
}

// A phase is something that the service has to answer, and what comes before it.
type phase struct {
	before steps
	action contract.Step
}

// firstStart is what the service does in an empty cluster, before the work.
var firstStart = phase{steps{opBeforeStart.With()}, opWork.With()}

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

func (g generator) phases() []phase {
	work, actions := opWork.With(), slices.Clone(namespaceActions)
	for _, plural := range g.seen(sawInput) {
		actions = append(actions, opDeleteObject.With(site.Is(plural)), opRecreate.With(site.Is(plural)))
	}
	phases := []phase{{action: work}}
	for _, action := range actions {
		if g.Offers(action.Op) {
			phases = append(phases, phase{steps{work, settle}, action})
		}
	}
	return phases
}

// loads are namespaces and work that come and go.
func (g generator) loads() []steps {
	work, start, rest := opWork.With(), opStartWork.With(), opSleep.With()
	create, workLate, startLate := opCreate.With(), opWork.With(where.Is(late)), opStartWork.With(where.Is(late))
	return append([]steps{
		{create, workLate, rest, workLate},
		{create, settle, startLate, startLate, opDelete.With()},
		{work, opCreate.With(fresh.Is(early))},
		{contract.Together(start, start, start), rest, contract.Repeat(int64(min(g.pods.Max, 12)+2), start)},
		{opStorm.With(many.Is(4))},
		{opCycle.With()},
		{start, sleep(50 * time.Millisecond), opLeave.With(), work},
		{work, rest, work, sleep(min(g.pods.IdleTimeout+g.Recovery, time.Hour))}, // for what it does by the clock
	}, g.crowds()...)
}

// crowds returns scenarios with more work than the pods can take: all at once, and
// then piling up, for a service that adds its pods one by one.
func (g generator) crowds() []steps {
	n, start := int64(g.crowd()), opStartWork.With()
	if n == 0 || g.pods.Max == 0 && g.pods.PerPod == 0 {
		return nil
	}
	crowds := []steps{{contract.Repeat(n, start), opSleep.With()}}
	if g.Offers(opSlowWork) {
		// The first unit must still be under way when the last has its pod.
		gap := min(2*time.Second, (g.Recovery / time.Duration(2*n)).Truncate(time.Millisecond))
		crowds = append(crowds, steps{opSlowWork.With(length.Is(min(g.Recovery, time.Hour))), contract.Repeat(n, start, sleep(gap)), settle})
	}
	return crowds
}

// sitelessFaults returns a scenario for each fault that has no site.
func (g generator) sitelessFaults() (all []steps) {
	work, start := opWork.With(), opStartWork.With()
	for _, op := range []*contract.Op{opUpdate, opKillPod, opDropWatches, opRestart, opOutage} {
		if g.Offers(op) {
			all = append(all, steps{work, opSleep.With(), op.With(), settle, work})
		}
	}
	for _, op := range []*contract.Op{opSlowPod, opStuckPod, opQuota, opLagWatches} {
		if g.Offers(op) {
			all = append(all, steps{op.With(), opCreate.With(), opStartWork.With(where.Is(late)), start, start, settle})
		}
	}
	return all
}

// trapsAtSites returns each trap at the first call of each site. Panics go first, and each is tried
// on a cold call and on a warm one.
func (g generator) trapsAtSites() []steps {
	work, start, rest := opWork.With(), opStartWork.With(), opSleep.With()
	var panics, others []steps
	for _, op := range traps {
		for _, at := range g.seen(op.Name) {
			switch trap := op.With(site.Is(at)); {
			case op == opCrash || op == opConflict: // each write has its own
			case strings.HasPrefix(at, "list ") || strings.HasPrefix(at, "watch "):
				others = append(others, steps{trap, opCreate.With(), opRestart.With(), settle, work})
			case op == opPanicInCall:
				panics = append(panics, steps{trap, work}, steps{op.With(site.Is(at), when.Is("after")), work})
			case strings.HasPrefix(op.Name, "panic"):
				panics = append(panics, steps{work, rest, trap, work, start, start})
			default:
				others = append(others, steps{trap, work, rest, work, sleep(g.pods.IdleTimeout + time.Minute)})
			}
		}
	}
	return append(panics, others...)
}

// trapsAtLaterSites is for the sites that plain work does not reach. It puts each trap in the
// first phase that does, of which the first is that work, or else ahead of the first load that does.
func (g generator) trapsAtLaterSites(phases []phase) (all []steps) {
	reached := map[string]bool{}
	g.counted(sawCall, phases[0], func(call string, _ int) { reached[call] = true })
	place := func(call string, with func(faults ...contract.Step) steps) {
		if reached[call] {
			return
		}
		reached[call] = true
		name, at, _ := strings.Cut(call, " ")
		op := traps[slices.IndexFunc(traps, func(op *contract.Op) bool { return op.Name == name })]
		all = append(all, with(op.With(site.Is(at))))
		if slices.Contains(op.Fields, when.Field) {
			all = append(all, with(op.With(site.Is(at), when.Is("after"))))
		}
	}
	for _, ph := range phases[1:] {
		g.counted(sawCall, ph, func(call string, _ int) { place(call, ph.with) })
	}
	for _, load := range g.loads() {
		if load[0].Op == opCycle { // it does nothing while a trap is set
			continue
		}
		for _, call := range following(sawReach, g.SeenBy(load)) {
			place(call, func(faults ...contract.Step) steps { return slices.Concat(faults, load) })
		}
	}
	return all
}

// atEachWrite gives each write of a phase a crash before it and after it, an error, a lost reply and a conflict.
func (g generator) atEachWrite(ph phase) (all []steps) {
	g.counted(sawWrite, ph, func(at string, n int) {
		trap := func(op *contract.Op, more ...contract.Arg) { all = append(all, ph.with(atWrite(op, at, n, more...))) }
		trap(opCrash)
		trap(opCrash, when.Is("after"))
		trap(opAPIError)
		trap(opAPIError, kind.Is(apiLosesReply))
		if slices.Contains(g.seen(opConflict.Name), at) {
			trap(opConflict)
		}
	})
	return all
}

// changesMidway has the workload change its mind while a controller is down, with its work half done,
// and twice before the controller can see it.
func (g generator) changesMidway(ph phase) (all []steps) {
	if !g.Offers(reconciles) {
		return nil
	}
	var actions steps
	for _, plural := range g.seen(sawInput) {
		actions = append(actions, opDeleteObject.With(site.Is(plural)))
	}
	if update := opUpdate.With(); g.Offers(opUpdate) {
		actions, all = append(actions, update), append(all, steps{ph.action, settle, opLagWatches.With(), update, update, settle})
	}
	g.counted(sawWrite, ph, func(at string, n int) {
		for _, action := range actions {
			all = append(all, steps{atWrite(opCrash, at, n, when.Is("after")), opStartWork.With(), sleep(crashDelay / 2), action, settle})
		}
	})
	return all
}

// atWrite returns a trap for the nth write at a site.
func atWrite(op *contract.Op, at string, n int, more ...contract.Arg) contract.Step {
	args := contract.Args{site.Is(at)}
	if n > 1 {
		args = append(args, skip.Is(n-1))
	}
	return op.With(append(args, more...)...)
}

// staleViews has the service see the events of a phase late, not at all, or twice.
func (g generator) staleViews(ph phase) []steps {
	all := []steps{
		append(ph.with(), opRestart.With()),
		append(ph.with(opLagWatches.With(delay.Is(time.Minute))), opDropWatches.With(resume.Is("expired"))),
	}
	watched := g.seen(sawWatch)
	g.counted(sawChange, ph, func(plural string, n int) {
		if !slices.Contains(watched, plural) {
			return
		}
		if n == 1 {
			all = append(all, ph.with(opLagWatch.With(site.Is(plural))))
		}
		if g.Offers(opStaleRestart) {
			all = append(all, append(ph.with(), opStaleRestart.With(site.Is(plural), back.Is(n)), settle))
		}
	})
	return all
}

// outsideEdits has someone else delete or edit an object of each resource.
func (g generator) outsideEdits() (all []steps) {
	add := func(op *contract.Op, plurals []string) {
		for _, plural := range plurals {
			if g.Offers(op) {
				all = append(all, steps{opWork.With(), settle, op.With(site.Is(plural))})
			}
		}
	}
	made := slices.Concat(g.seen(sawInput), g.seen(sawChild), []string{"pods"})
	add(opMissDeletion, slices.DeleteFunc(g.seen(sawWatch), func(plural string) bool { return !slices.Contains(made, plural) }))
	add(opDeleteChild, g.seen(sawChild))
	add(opEditChild, g.seen(sawChild))
	return all
}

// Package play is the one way to run a scenario against a target.
package play

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// A Plan is a Spec that has been validated and given the invariants that every
// contract shares.
type Plan struct {
	contract.Spec
	NoCrash, NoDeadlock, NoSpin *contract.Invariant
	// NoLeak is nil for a contract with no Shutdown.
	NoLeak *contract.Invariant
	// Swept is nil for a contract with no Sweep.
	Swept *contract.Invariant

	// provedLeaks has the Site of each leak that needs no second play in this process.
	provedLeaks *sync.Map
}

// A fuzzer's input names an op or a field within one byte.
const maxOps, maxFields = 60, 8

// NewPlan returns the plan for a target, or what is wrong with the target.
func NewPlan(target contract.Target) (*Plan, error) {
	if target == nil {
		return nil, errors.New("the target is nil")
	}
	spec, err := target.Spec()
	if err != nil {
		return nil, err
	}
	p := &Plan{Spec: *spec, provedLeaks: new(sync.Map)}
	p.Invariants = slices.Clone(p.Invariants)
	common := func(name, guarantee string, needs ...*contract.Op) *contract.Invariant {
		inv := &contract.Invariant{Name: p.Contract + "." + name, Guarantee: guarantee, Needs: needs}
		p.Invariants = append(p.Invariants, inv)
		return inv
	}
	p.NoCrash = common("no-crash", "It never panics, hits a fatal error, has a data race or ends the process.")
	p.NoDeadlock = common("no-deadlock", "It never blocks for good.")
	p.NoSpin = common("no-spin", "It never burns CPU without making progress.")
	if p.Shutdown != nil {
		p.NoLeak = common("no-goroutine-leak", "Once it is shut down, none of its goroutines remain.", p.Shutdown)
	}
	if p.Sweep != nil {
		p.Swept = common("swept", "Each single fault has been tried at each place that a run with no faults reaches.")
	}
	if p.StepCost <= 0 {
		p.StepCost = 100 * time.Nanosecond
	}
	if err := p.validate(); err != nil {
		return nil, fmt.Errorf("target %q: %w", p.Name, err)
	}
	return p, nil
}

func (p *Plan) validate() error {
	switch {
	case strings.TrimSpace(p.Name) == "":
		return errors.New("it needs a Name")
	case p.Contract == "" || p.Play == nil || len(p.Ops) == 0:
		return errors.New("its Spec needs a Contract, Ops and Play")
	}
	invariants := names(p.Invariants, func(inv *contract.Invariant) string { return inv.Name })
	fields := func(fs []*contract.Field) []string {
		return names(fs, func(f *contract.Field) string { return f.Name })
	}
	errs := []error{
		distinct("invariant", invariants),
		distinct("field", fields(p.Config)),
		distinct("op", append(names(p.Ops, func(op *contract.Op) string { return op.Name }), "repeat", "together")),
	}
	if len(p.Ops) > maxOps || len(p.Config) > maxFields || slices.ContainsFunc(p.Ops, func(op *contract.Op) bool { return len(op.Fields) > maxFields }) {
		errs = append(errs, fmt.Errorf("a contract may have %d ops, and %d fields in an op or in its configuration", maxOps, maxFields))
	}
	for _, op := range p.Ops {
		errs = append(errs, distinct("field of "+op.Name, append(fields(op.Fields), "do")))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Waive)) {
		if !slices.Contains(invariants, name) {
			errs = append(errs, fmt.Errorf("it waives %q, which is not one of its invariants: %s", name, strings.Join(invariants, ", ")))
		} else if strings.TrimSpace(p.Waive[name]) == "" {
			errs = append(errs, fmt.Errorf("it waives %q without a reason", name))
		}
	}
	return errors.Join(errs...)
}

func names[T any](items []T, name func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = name(item)
	}
	return out
}

func distinct(what string, names []string) error {
	for i, name := range names {
		if name == "" || slices.Contains(names[:i], name) {
			return fmt.Errorf("the %s name %q is empty, reserved or used twice", what, name)
		}
	}
	return nil
}

// Applies reports whether inv is about something that the target offers.
func Applies(inv *contract.Invariant, lacking []string) bool {
	return len(inv.Needs) == 0 ||
		slices.ContainsFunc(inv.Needs, func(op *contract.Op) bool { return !slices.Contains(lacking, op.Name) })
}

// Fitted returns the valid configuration nearest to config.
func (p *Plan) Fitted(config contract.Args) contract.Args {
	if p.Fit == nil {
		return config
	}
	return p.Fit(config)
}

// Traits is what only running a target shows, and generators need to know.
type Traits struct {
	Lacking, Seen []string
	// Refused holds the values that few configurations are drawn with, once Surveyed.
	Refused  []Span
	Surveyed bool
}

// Draw generates the scenario with this index from rng. Pinned configurations
// take turns.
func (p *Plan) Draw(rng *rand.Rand, index int64, traits Traits) contract.Scenario {
	g := &contract.Gen{Rand: rng, Index: index, Lacking: traits.Lacking, Seen: traits.Seen}
	if n := int64(len(p.Pinned)); n > 0 {
		g.Config, g.Index, g.Pinned = p.Pinned[index%n], index/n, true
	} else {
		g.Config = p.configOutside(traits.Refused, g)
	}
	s := contract.Scenario{Config: g.Config}
	if p.DrawSteps == nil {
		s.Steps = g.Steps(p.Ops...)
	} else {
		s.Steps = p.DrawSteps(g)
	}
	// Steps that do not race one another may still race the target's own goroutines.
	s.Schedule = DrawSchedule(rng)
	if g.Chance(0.25) && !p.Races(s.Steps) {
		s.Schedule.Strategy = ""
	}
	return s
}

// DrawnConfig generates a configuration alone, whether or not any are pinned.
func (p *Plan) DrawnConfig(rng *rand.Rand) contract.Args { return p.config(&contract.Gen{Rand: rng}) }

func (p *Plan) config(g *contract.Gen) contract.Args {
	if p.DrawConfig == nil {
		return p.Fitted(g.Args(p.Config...))
	}
	return p.Fitted(p.DrawConfig(g))
}

// Owns reports whether the invariant is the contract's own, and not one that all share.
func (p *Plan) Owns(name string) bool {
	return !slices.Contains([]*contract.Invariant{p.NoCrash, p.NoDeadlock, p.NoSpin, p.NoLeak, p.Swept}, p.Invariant(name))
}

// Invariant returns the invariant of this name, or nil.
func (p *Plan) Invariant(name string) *contract.Invariant {
	if i := slices.IndexFunc(p.Invariants, func(inv *contract.Invariant) bool { return inv.Name == name }); i >= 0 {
		return p.Invariants[i]
	}
	return nil
}

package props

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	mathrand "math/rand"
	"slices"

	"github.com/leanovate/gopter"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/search"
)

// Configs draws each scenario's configuration from gen, and not from the contract.
//
// Its values are of the type in the target's field Configs, such as limitertest.Config, and
// mean what they would mean there. That field must be empty. For a target that has no such
// field they are of type [contract.Args].
//
// A configuration shrinks only to what gen's own shrinker offers and its sieve passes.
func Configs(gen gopter.Gen) Option {
	return func(o *search.Options) { generatorsOf(o).config = &generator{name: "props.Configs", gen: gen} }
}

// Arg draws one argument of one kind of step from gen, wherever the contract draws that step.
// The names are those in a saved scenario: for {"do": "allow-n", "n": 3}, "allow-n" and "n".
//
// Its values are integers, floats, or the strings of a choice. A duration is a time.Duration
// or its nanoseconds, and a rate is a number a second. They shrink as those of [Configs] do.
func Arg(op, field string, gen gopter.Gen) Option {
	return func(o *search.Options) {
		all := generatorsOf(o)
		all.args = append(all.args, &argGenerator{generator{name: fmt.Sprintf("props.Arg(%q, %q)", op, field), gen: gen}, op, field})
	}
}

// generators are all that a user has given to one search.
type generators struct {
	config *generator
	args   []*argGenerator
	// target is the user's, with no declaration added.
	target contract.Target
	err    error
}

func generatorsOf(o *search.Options) *generators {
	if o.Generators == nil {
		o.Generators = &generators{}
	}
	return o.Generators.(*generators)
}

func (g *generators) Wrap(target contract.Target) contract.Target {
	g.target = target
	return generated{target, g}
}

func (g *generators) DrawsConfig() bool { return g.config != nil }
func (g *generators) Err() error        { return g.err }

func (g *generators) Allows(scenario, candidate contract.Scenario) bool {
	for _, a := range g.args {
		drawn := a.valuesIn(scenario.Steps)
		if slices.ContainsFunc(a.valuesIn(candidate.Steps), func(v contract.Arg) bool { return !slices.Contains(drawn, v) }) {
			return false
		}
	}
	return g.config == nil || candidate.Config.Equal(scenario.Config)
}

func (g *generators) Shrinks(s contract.Scenario) iter.Seq[contract.Scenario] {
	return func(yield func(contract.Scenario) bool) {
		if g.config != nil {
			for config := range g.config.shrinks(s.Config, configOf(g.target)) {
				smaller := contract.Scenario{Config: config, Steps: s.Steps, Schedule: s.Schedule}
				moved := contract.Scenario{Config: config, Steps: following(s.Steps, s.Config, config), Schedule: s.Schedule}
				if !yield(smaller) || moved.String() != smaller.String() && g.Allows(smaller, moved) && !yield(moved) {
					return
				}
			}
		}
		for _, a := range g.args {
			for steps := range a.shrinksIn(s.Steps) {
				if !yield(contract.Scenario{Config: s.Config, Steps: steps, Schedule: s.Schedule}) {
					return
				}
			}
		}
	}
}

// A generated is a target whose contract draws with the user's generators.
type generated struct {
	target contract.Target
	*generators
}

func (t generated) Spec() (*contract.Spec, error) {
	spec, err := t.specWithConfigs()
	if err != nil {
		return nil, err
	}
	for i, a := range t.args {
		if slices.ContainsFunc(t.args[:i], func(earlier *argGenerator) bool { return earlier.name == a.name }) {
			return nil, fmt.Errorf("%s is given twice", a.name)
		}
		if err := a.drawIn(spec, t.fail); err != nil {
			return nil, err
		}
	}
	if declarations := spec.Declarations; declarations != nil {
		spec.Declarations = func() []contract.Declaration {
			all := declarations()
			for i, d := range all {
				all[i].Target = generated{d.Target, t.generators}
			}
			return all
		}
	}
	return spec, nil
}

// fail ends the search. A contract's generator cannot return an error, so the search asks.
func (g *generators) fail(err error) { g.err = cmp.Or(g.err, err) }

// A generator is one gopter.Gen, which remembers how to shrink what it has lately drawn.
type generator struct {
	name  string
	gen   gopter.Gen
	drawn []drawn
}

type drawn struct {
	args   contract.Args
	result gopter.GenResult
}

// A converter turns a generator's value into arguments, or says what is wrong with it.
type converter func(value any) (contract.Args, error)

const (
	// maxSize is gopter's own default.
	maxSize = 100
	// maxDiscards is how many values in a row a sieve may refuse.
	maxDiscards = 10_000
	// samples is how many values are checked before a search begins.
	samples = 100
)

// next returns a value that passes the generator's sieve.
func (g *generator) next(seed uint64, size int64) (result gopter.GenResult, err error) {
	if g.gen == nil {
		return result, fmt.Errorf("%s: the generator is nil", g.name)
	}
	// In a worker, a panic would be taken for the target's.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s: the generator panicked: %v", g.name, p)
		}
	}()
	params := &gopter.GenParameters{Rng: mathrand.New(&source{})}
	params.Rng.Seed(int64(seed))
	for discards := range int64(maxDiscards) {
		params.MaxSize = int(min(1+size+discards, maxSize))
		r := g.gen(params)
		if _, ok := r.Retrieve(); ok {
			return *r, nil
		}
	}
	return result, errors.New(g.name + ": the generator gave no value that passes its sieve, in 10,000 tries")
}

func (g *generator) draw(seed uint64, size int64, convert converter) (contract.Args, error) {
	result, err := g.next(seed, size)
	if err != nil {
		return nil, err
	}
	args, err := convert(result.Result)
	if err != nil {
		return nil, fmt.Errorf("%s gave %+v: %w", g.name, result.Result, err)
	}
	g.drawn = append(g.drawn, drawn{args, result})
	return args, nil
}

// shrinks yields what the shrinker offers for a value that was drawn or offered before.
func (g *generator) shrinks(args contract.Args, convert converter) iter.Seq[contract.Args] {
	return func(yield func(contract.Args) bool) {
		i := slices.IndexFunc(g.drawn, func(d drawn) bool { return d.args.Equal(args) })
		if i < 0 || g.drawn[i].result.Shrinker == nil {
			return
		}
		result := g.drawn[i].result
		next := result.Shrinker(result.Result).Filter(result.Sieve)
		for value, ok := next(); ok; value, ok = next() {
			smaller, err := convert(value)
			if err != nil || smaller.Equal(args) { // a shrinker knows nothing of the contract's ranges
				continue
			}
			result.Result = value
			g.drawn = append(g.drawn, drawn{smaller, result})
			if !yield(smaller) {
				return
			}
		}
	}
}

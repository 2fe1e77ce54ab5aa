package props

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// An argGenerator draws one field of one op.
type argGenerator struct {
	generator
	op, field string
}

// drawIn has the spec draw its steps as before, and then this argument anew. It tells fail
// of a value that will not do.
func (a *argGenerator) drawIn(spec *contract.Spec, fail func(error)) error {
	field, err := a.find(spec)
	if err != nil {
		return err
	}
	sampler := generator{name: a.name, gen: a.gen}
	for i := range int64(samples) {
		if _, err := sampler.draw(uint64(i), i, argOf(field)); err != nil {
			return err
		}
	}
	drawSteps := spec.DrawSteps
	if drawSteps == nil {
		drawSteps = func(g *contract.Gen) []contract.Step { return g.Steps(spec.Ops...) }
	}
	spec.DrawSteps = func(g *contract.Gen) []contract.Step {
		a.drawn = nil
		return a.replace(drawSteps(g), func(contract.Arg) contract.Arg {
			args, err := a.draw(g.Uint64(), g.Index, argOf(field))
			if err != nil {
				fail(err)
				return sampler.drawn[0].args[0]
			}
			return args[0]
		})
	}
	return nil
}

func (a *argGenerator) find(spec *contract.Spec) (*contract.Field, error) {
	var known []string
	for _, op := range spec.Ops {
		if field := a.fieldOf(op); field != nil {
			return field, nil
		}
		for _, f := range op.Fields {
			known = append(known, fmt.Sprintf("(%q, %q)", op.Name, f.Name))
		}
	}
	return nil, fmt.Errorf("%s: target %q has no such argument, only these: %s", a.name, spec.Name, strings.Join(known, " "))
}

// fieldOf returns nil for any other op.
func (a *argGenerator) fieldOf(op *contract.Op) *contract.Field {
	i := slices.IndexFunc(op.Fields, func(f *contract.Field) bool { return f.Name == a.field })
	if op.Name != a.op || i < 0 {
		return nil
	}
	return op.Fields[i]
}

// replace returns a copy of the steps with each value of this argument replaced.
func (a *argGenerator) replace(steps []contract.Step, with func(contract.Arg) contract.Arg) []contract.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		if f := a.fieldOf(step.Op); f != nil {
			steps[i].Args = step.Args.With(with(contract.Arg{Field: f, Raw: step.Args.Raw(f)}))
		}
		steps[i].Steps = a.replace(step.Steps, with)
	}
	return steps
}

func (a *argGenerator) valuesIn(steps []contract.Step) (values []contract.Arg) {
	a.replace(steps, func(v contract.Arg) contract.Arg {
		values = append(values, v)
		return v
	})
	return values
}

// shrinksIn yields the steps with one value of this argument smaller.
func (a *argGenerator) shrinksIn(steps []contract.Step) iter.Seq[[]contract.Step] {
	return func(yield func([]contract.Step) bool) {
		for nth, old := range a.valuesIn(steps) {
			for smaller := range a.shrinks(contract.Args{old}, argOf(old.Field)) {
				i := -1
				changed := a.replace(steps, func(v contract.Arg) contract.Arg {
					i++
					if i == nth {
						return smaller[0]
					}
					return v
				})
				if !yield(changed) {
					return
				}
			}
		}
	}
}

// argOf reads a value as it would be read from a saved scenario, with the same errors.
func argOf(f *contract.Field) converter {
	return func(value any) (contract.Args, error) {
		v, text := reflect.ValueOf(value), fmt.Sprint(value)
		switch {
		case f.Kind == contract.KindDuration && v.CanInt():
			text = time.Duration(v.Int()).String()
		case f.Kind == contract.KindRate:
			text += "/s"
		}
		arg, err := f.Parse(text)
		return contract.Args{arg}, err
	}
}

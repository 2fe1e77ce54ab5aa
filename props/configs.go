package props

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/shakedown/shakedown/contract"
)

// specWithConfigs returns a copy of the target's spec that draws the user's configurations, if any.
func (t generated) specWithConfigs() (*contract.Spec, error) {
	plain, err := t.target.Spec()
	if err != nil {
		return nil, err
	}
	if t.config == nil {
		return new(*plain), nil
	}
	if len(plain.Pinned) > 0 {
		return nil, fmt.Errorf("target %q pins its configurations, so props.Configs cannot draw them: leave out one of the two", plain.Name)
	}
	convert := configOf(t.target)
	var values []any
	sampler := generator{name: t.config.name, gen: t.config.gen}
	for i := range int64(samples) {
		if _, err := sampler.draw(uint64(i), i, convert); err != nil {
			return nil, err
		}
		values = append(values, sampler.drawn[i].result.Result)
	}
	spec := new(*plain)
	// A contract may take on the settings that it finds pinned, so it is shown the samples.
	if _, typed := configsField(t.target); typed {
		pinned, err := pinning(t.target, values...)
		if err != nil {
			return nil, err
		}
		spec, convert = new(*pinned), playableIn(pinned, t.target)
	}
	// Like pinned configurations, the user's are taken as they are.
	spec.Pinned, spec.Fit, spec.Declarations = nil, nil, plain.Declarations
	spec.DrawConfig = func(g *contract.Gen) contract.Args {
		t.config.drawn = nil
		config, err := t.config.draw(g.Uint64(), g.Index, convert)
		if err != nil {
			t.fail(err)
			return sampler.drawn[0].args
		}
		return config
	}
	return spec, nil
}

// configsField returns the type of the target's field Configs. Going through that field
// gives every contract that can pin a configuration this feature, with nothing to implement.
func configsField(target contract.Target) (reflect.StructField, bool) {
	v := reflect.Indirect(reflect.ValueOf(target))
	if v.Kind() != reflect.Struct {
		return reflect.StructField{}, false
	}
	field, ok := v.Type().FieldByName("Configs")
	return field, ok && len(field.Index) == 1 && field.Type.Kind() == reflect.Slice
}

// pinning returns the spec of a copy of the target, with these values in its Configs.
func pinning(target contract.Target, values ...any) (*contract.Spec, error) {
	field, _ := configsField(target)
	configs := reflect.Zero(field.Type)
	for _, value := range values {
		if reflect.TypeOf(value) != field.Type.Elem() {
			return nil, fmt.Errorf("its type is %T, want %v", value, field.Type.Elem())
		}
		configs = reflect.Append(configs, reflect.ValueOf(value))
	}
	original := reflect.Indirect(reflect.ValueOf(target))
	clone := reflect.New(original.Type())
	clone.Elem().Set(original)
	clone.Elem().FieldByIndex(field.Index).Set(configs)
	spec, err := clone.Interface().(contract.Target).Spec()
	if err == nil && len(spec.Pinned) != len(values) {
		err = fmt.Errorf("target %q does not pin what is in its field Configs", spec.Name)
	}
	return spec, err
}

func configOf(target contract.Target) converter {
	return func(value any) (contract.Args, error) {
		if _, typed := configsField(target); typed {
			spec, err := pinning(target, value)
			if err != nil {
				return nil, err
			}
			return spec.Pinned[0], nil
		}
		args, ok := value.(contract.Args)
		if !ok {
			return nil, fmt.Errorf("its type is %T, want contract.Args, as the target has no field Configs", value)
		}
		return args, nil
	}
}

// playableIn is like configOf, and refuses a value with a setting that spec would leave out.
func playableIn(spec *contract.Spec, target contract.Target) converter {
	return func(value any) (contract.Args, error) {
		own, err := pinning(target, value)
		if err != nil {
			return nil, err
		}
		config := own.Pinned[0]
		if spec.Fit == nil {
			return config, nil
		}
		played := spec.Fit(config)
		for _, setting := range own.Fit(config) {
			if played.Raw(setting.Field) != setting.Raw {
				return nil, fmt.Errorf("the target does not say that it takes %s, and none of the first %d values set it: "+
					"declare it, as a pool does in Takes", setting.Field.Name, samples)
			}
		}
		return config, nil
	}
}

// following returns the steps with each argument that is on or beside a setting moved as that
// setting moves. A bug at the edge of a size of 400 needs other steps at a size of 200.
func following(steps []contract.Step, from, to contract.Args) []contract.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		for _, arg := range step.Args {
			for _, setting := range from {
				kind, gap := arg.Field.Kind, arg.Raw-setting.Raw
				if kind == setting.Field.Kind && (kind == contract.KindInt || kind == contract.KindDuration) && -1 <= gap && gap <= 1 {
					steps[i].Args = steps[i].Args.With(arg.Field.Clamp(to.Raw(setting.Field) + gap))
				}
			}
		}
		steps[i].Steps = following(step.Steps, from, to)
	}
	return steps
}

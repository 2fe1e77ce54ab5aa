package corpus

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
)

// A Scenario is a [contract.Scenario] as text, which can be read, listed and
// passed on without its contract at hand.
type Scenario struct {
	Config Values `json:"config"`
	Steps  []Step `json:"steps"`
	// Schedule is nil for a scenario that needs none.
	Schedule *Schedule `json:"schedule,omitempty"`
}

// Values maps the names of fields to their values. One left out is plain.
type Values map[string]string

// A Step is a [contract.Step] as text. Do is an op's name, "repeat" or "together".
type Step struct {
	Do    string
	Args  Values
	Times int64
	Steps []Step
}

const (
	repeat   = "repeat"
	together = "together"
)

// Encode returns s as text.
func Encode(s contract.Scenario) Scenario {
	return Scenario{Config: encodeArgs(s.Config), Steps: encodeSteps(s.Steps), Schedule: encodeSchedule(s.Schedule)}
}

func encodeArgs(args contract.Args) Values {
	values := Values{}
	for _, a := range args {
		values[a.Field.Name] = a.String()
	}
	return values
}

func encodeSteps(steps []contract.Step) []Step {
	out := make([]Step, len(steps))
	for i, s := range steps {
		out[i] = Step{Do: s.Op.Name, Args: Values{}, Times: s.Times}
		if len(s.Steps) > 0 {
			out[i].Steps = encodeSteps(s.Steps)
		}
		for j, f := range s.Op.Fields {
			if a := (contract.Arg{Field: f, Raw: s.Args.Raw(f)}); j == 0 && !s.Op.Terse || a.Raw != f.Plain {
				out[i].Args[f.Name] = a.String()
			}
		}
	}
	return out
}

// Decode returns the scenario in the terms of spec's contract. A step, field or
// value that the contract does not have is an error.
func (s Scenario) Decode(spec *contract.Spec) (contract.Scenario, error) {
	config, err := s.Config.decode(spec.Config)
	if err != nil {
		return contract.Scenario{}, fmt.Errorf("config: %w", err)
	}
	if spec.Fit != nil && !slices.ContainsFunc(spec.Pinned, config.Equal) {
		if fit := spec.Fit(config); !fit.Equal(config) {
			return contract.Scenario{}, fmt.Errorf("config: this target does not take (%v); the nearest that it takes is (%v)", config, fit)
		}
	}
	schedule, err := s.Schedule.decode()
	if err != nil {
		return contract.Scenario{}, err
	}
	steps, err := decodeSteps(s.Steps, spec.Ops)
	return contract.Scenario{Config: config, Steps: steps, Schedule: schedule}, err
}

func (v Values) decode(fields []*contract.Field) (contract.Args, error) {
	var args contract.Args
	var known []string
	for _, f := range fields {
		known = append(known, f.Name)
		if text, ok := v[f.Name]; ok {
			a, err := f.Parse(text)
			if err != nil {
				return nil, err
			}
			args = append(args, a)
		}
	}
	return args, v.only(known...)
}

func decodeSteps(steps []Step, ops []*contract.Op) ([]contract.Step, error) {
	out := make([]contract.Step, len(steps))
	for i, s := range steps {
		var err error
		if out[i], err = s.decode(ops); err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	return out, nil
}

func (s Step) decode(ops []*contract.Op) (contract.Step, error) {
	body, err := decodeSteps(s.Steps, ops)
	switch {
	case err != nil:
		return contract.Step{}, err
	case s.Do == repeat:
		return contract.Repeat(s.Times, body...), nil
	case s.Do == together:
		if i := slices.IndexFunc(body, func(s contract.Step) bool { return !s.Op.Races }); i >= 0 {
			return contract.Step{}, fmt.Errorf("%q cannot be part of a together", body[i].Op.Name)
		}
		return contract.Together(body...), nil
	}
	var known []string
	for _, op := range ops {
		if op.Name == s.Do {
			args, err := s.Args.decode(op.Fields)
			return op.With(args...), err
		}
		known = append(known, op.Name)
	}
	return contract.Step{}, unknown("step", s.Do, known)
}

func unknown(what, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q: there are none here", what, name)
	}
	return fmt.Errorf("unknown %s %q, want one of %s", what, name, strings.Join(known, ", "))
}

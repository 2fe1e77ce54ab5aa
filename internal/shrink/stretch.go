package shrink

import (
	"math"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// Amplify returns s with its races run several times as often. The smallest
// scenario that can lose a race seldom does, and makes a poor regression test.
func Amplify(s contract.Scenario) contract.Scenario {
	const factor = 8
	found := false
	s.Steps = mapSteps(s.Steps, func(step contract.Step) contract.Step {
		if step.IsRepeat() && slices.ContainsFunc(step.Steps, func(s contract.Step) bool { return s.IsTogether() }) {
			step.Times *= factor
			found = true
		}
		return step
	})
	if !found && len(s.Steps) == 1 && s.Steps[0].IsRepeat() {
		s.Steps[0].Times *= factor
	} else if !found && len(s.Steps) > 0 {
		s.Steps = steps{contract.Repeat(factor, s.Steps...)}
	}
	return s
}

// Hasten returns s with time running faster by a power of ten, so that it can be
// played within limit on a real clock.
func Hasten(s contract.Scenario, limit time.Duration) contract.Scenario {
	const shortest = 200 * time.Microsecond // below this a real timer looks like a spin
	longest := span(s.Steps)
	for _, a := range s.Config {
		longest = max(longest, nanoseconds(a))
	}
	factor := math.Pow(10, math.Ceil(math.Log10(max(1, longest/float64(limit)))))
	hasten := func(args contract.Args) contract.Args {
		args = slices.Clone(args)
		for i, a := range args {
			if ns := nanoseconds(a); ns > 0 {
				ns = max(math.Round(ns/factor), float64(shortest))
				if args[i] = a.Field.Clamp(int64(ns)); a.Field.Kind == contract.KindRate {
					args[i] = a.Field.Clamp(int64(math.Float64bits(1e9 / ns)))
				}
			}
		}
		return args
	}
	return contract.Scenario{Config: hasten(s.Config), Steps: mapSteps(s.Steps, func(step contract.Step) contract.Step {
		step.Args = hasten(step.Args)
		return step
	})}
}

// span returns the sum of all durations in the steps as played, in nanoseconds.
func span(list steps) (total float64) {
	for _, s := range list {
		total += float64(max(s.Times, 1)) * span(s.Steps)
		for _, a := range s.Args {
			total += nanoseconds(a)
		}
	}
	return total
}

// nanoseconds returns the time that a duration or a rate stands for, or 0.
func nanoseconds(a contract.Arg) float64 {
	if isDuration(a) {
		return float64(a.Raw)
	}
	if rate := math.Float64frombits(uint64(a.Raw)); a.Field.Kind == contract.KindRate && rate > 1e-9 {
		return 1e9 / rate
	}
	return 0
}

// Explicit returns s with every field written out, the plain ones too.
func Explicit(s contract.Scenario, config []*contract.Field) contract.Scenario {
	all := func(args contract.Args, fields []*contract.Field) contract.Args {
		out := make(contract.Args, len(fields))
		for i, f := range fields {
			out[i] = contract.Arg{Field: f, Raw: args.Raw(f)}
		}
		return out
	}
	return contract.Scenario{Config: all(s.Config, config), Steps: mapSteps(s.Steps, func(step contract.Step) contract.Step {
		step.Args = all(step.Args, step.Op.Fields)
		return step
	})}
}

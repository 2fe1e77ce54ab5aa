package intervaltest

import (
	"math"
	"time"

	"github.com/shakedown/shakedown/contract"
)

// drawSteps draws a few steps, since none depends on another.
func (t *Target) drawSteps(g *contract.Gen) []contract.Step {
	ops, steps := t.ops(), make([]contract.Step, g.Count(8))
	for i := range steps {
		op := contract.OneOf(g, ops...)
		var args contract.Args
		for _, f := range op.Fields {
			args = append(args, t.drawArg(g, f))
		}
		if g.Chance(0.1) {
			args = t.aimAtOverflow(op, args)
		}
		steps[i] = op.With(args...)
	}
	return steps
}

func (t *Target) drawArg(g *contract.Gen, f *contract.Field) contract.Arg {
	switch {
	case f == attempt.Field:
		return attempt.Is(contract.OneOf(g, g.IntN(10), g.IntN(70), g.IntN(70), 1024, g.IntN(maxAttempt)))
	case !f.IsFloat() && t.Nonsense && g.Chance(0.05):
		return f.Clamp(-int64(drawDuration(g)))
	case !f.IsFloat():
		return f.Clamp(int64(drawDuration(g)))
	}
	v := drawFloat(g)
	if t.Nonsense && g.Chance(0.1) {
		v = contract.OneOf(g, math.NaN(), math.Inf(1), math.Inf(-1), 0, -v)
	} else if f == fraction.Field || f == random.Field {
		v = contract.OneOf(g, 0.1, 0.5, 1, g.Float64(), g.Float64(), min(v, 1))
	}
	return f.Clamp(int64(math.Float64bits(v)))
}

func drawDuration(g *contract.Gen) time.Duration {
	switch g.IntN(6) {
	case 0:
		return time.Duration(g.Magnitude(0, int64(forever)))
	case 1:
		return contract.OneOf(g, 0, 1, 1<<24, 1<<31, 1<<53, 1<<g.IntN(63), forever-512, forever)
	case 2:
		return g.Near(g.Interval())
	}
	return g.Interval()
}

func drawFloat(g *contract.Gen) float64 {
	switch g.IntN(6) {
	case 0:
		return math.Ldexp(1+g.Float64(), g.IntN(100)-50)
	case 1:
		return contract.OneOf(g, 0, math.SmallestNonzeroFloat64, 0x1p-1022, math.MaxFloat32, math.MaxFloat64,
			1e-9, 1e9, 0x1p53, 0x1p63, math.Ldexp(1, g.IntN(2098)-1074))
	case 2:
		return float64(g.Magnitude(1, 1e6)) / contract.OneOf[float64](g, 1, 1, 10, 60, 100)
	case 3:
		return contract.OneOf(g, 0.1, 0.5, 1, 1.1, 1.5, 2, 3, 10)
	}
	return 1e9 / float64(g.Interval())
}

// aimAtOverflow changes an argument so that the result is at the end of a
// Duration's range, or just inside the target's domain.
func (t *Target) aimAtOverflow(op *contract.Op, args contract.Args) contract.Args {
	end, longest := 0x1p63, forever
	if t.Longest > 0 {
		end, longest = float64(t.Longest)*(1-1e-9), t.Longest
	}
	switch op {
	case opToRate, opToTokens:
		return args.With(duration.Is(longest))
	case opJitter:
		return args.With(duration.Is(longest - longest/4))
	case opBackoff:
		return args.With(base.Is(min(base.In(args), longest))).With(limit.Is(longest))
	case opToInterval:
		return args.With(rate.Is(1e9 / end))
	case opToDuration:
		return args.With(tokens.Is(end / 1e9 * rate.In(args)))
	case opScale:
		return args.With(factor.Is(end / float64(duration.In(args))))
	}
	return args
}

package shrink

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

func (k *shrinker) simplifyValues() { k.applyAll(k.plainerValues) }

// plainerValues changes one value: first everywhere that it stands, since equal
// values are often equal for a reason, and then in each place alone.
func (k *shrinker) plainerValues(s contract.Scenario) iter.Seq[contract.Scenario] {
	return func(yield func(contract.Scenario) bool) {
		args := k.args(s)
		for _, alone := range []bool{false, true} {
			for nth, old := range args {
				for _, raw := range plainer(old) {
					c, ok := k.change(s, func(i int, a contract.Arg) int64 {
						if i == nth || !alone && a.Raw == old.Raw && (a.Field == old.Field || isDuration(a) && isDuration(old)) {
							return raw
						}
						return a.Raw
					})
					if ok && !yield(c) {
						return
					}
				}
			}
		}
	}
}

func isDuration(a contract.Arg) bool { return a.Field.Kind == contract.KindDuration }

// args lists every value that may change, in the order in which change visits them.
func (k *shrinker) args(s contract.Scenario) []contract.Arg {
	var args []contract.Arg
	k.change(s, func(_ int, a contract.Arg) int64 {
		args = append(args, a)
		return a.Raw
	})
	return args
}

// change returns s with each value replaced. It reports false if that would make
// the configuration invalid or any value less plain.
func (k *shrinker) change(s contract.Scenario, to func(nth int, a contract.Arg) int64) (contract.Scenario, bool) {
	nth, ok := 0, true
	apply := func(args contract.Args) contract.Args {
		args = slices.Clone(args)
		for i, a := range args {
			args[i] = a.Field.Clamp(to(nth, a))
			ok = ok && compare(args[i], a) <= 0
			nth++
		}
		return args
	}
	if !k.Pinned {
		s.Config = apply(s.Config)
		ok = ok && k.Fit(s.Config).Equal(s.Config)
	}
	s.Steps = mapSteps(s.Steps, func(step contract.Step) contract.Step {
		step.Args = apply(step.Args)
		return step
	})
	return s, ok
}

// plainer returns values that are plainer than a's, the plainest first.
func plainer(a contract.Arg) []int64 {
	f := a.Field
	raws := []int64{f.Plain}
	switch f.Kind {
	case contract.KindSite:
		return nil
	case contract.KindDuration:
		raws = append(raws, plainerDurations(time.Duration(a.Raw))...)
	case contract.KindFloat, contract.KindRate:
		for _, v := range plainerFloats(math.Float64frombits(uint64(a.Raw)), f.Kind == contract.KindRate) {
			raws = append(raws, int64(math.Float64bits(v)))
		}
	default:
		raws = append(raws, f.Plain+1, f.Plain+2)
		for less := (a.Raw - f.Plain) / 2; less != 0; less /= 2 {
			raws = append(raws, a.Raw-less)
		}
	}
	raws = slices.DeleteFunc(raws, func(raw int64) bool {
		return f.Clamp(raw).Raw != raw || compare(contract.Arg{Field: f, Raw: raw}, a) >= 0
	})
	slices.SortFunc(raws, func(x, y int64) int {
		return compare(contract.Arg{Field: f, Raw: x}, contract.Arg{Field: f, Raw: y})
	})
	return slices.Compact(raws)
}

var units = []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond, time.Microsecond, 1}

func plainerDurations(d time.Duration) []int64 {
	raws := []int64{0}
	for _, unit := range units {
		n := d / unit
		for _, m := range []time.Duration{1, n / 2, n - 1, n, n + 1} {
			if n >= 1 && (m == 1 || n < 1000) {
				raws = append(raws, int64(m*unit))
			}
		}
	}
	return append(raws, int64(d.Truncate(2*time.Hour)/2), int64(d.Round(time.Second)))
}

func plainerFloats(v float64, isRate bool) []float64 {
	values := []float64{0, 2, 0.5, 10, 0.1}
	for _, digits := range []int{1, 2, 3, 6} {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
		values = append(values, rounded)
	}
	if isRate && v > 1e-9 && v < 1 {
		values = append(values, 1/math.Round(1/v))
	}
	return values
}

// compare orders the values of one field from plain to odd. Every change moves
// down this order, which is why shrinking ends.
func compare(a, b contract.Arg) int {
	aText, aSize := complexity(a)
	bText, bSize := complexity(b)
	return cmp.Or(cmp.Compare(aText, bText), cmp.Compare(aSize, bSize), cmp.Compare(a.Raw, b.Raw))
}

// complexity returns how long the value is to write, and how large it is.
func complexity(a contract.Arg) (text int, size float64) {
	switch f := a.Field; {
	case a.Raw == f.Plain:
		return -1, 0
	case f.IsFloat():
		return len(a.String()), math.Abs(math.Float64frombits(uint64(a.Raw)))
	case f.Kind == contract.KindDuration:
		return len(human.Duration(time.Duration(a.Raw))), math.Abs(float64(a.Raw))
	default:
		return 0, math.Abs(float64(a.Raw - f.Plain))
	}
}

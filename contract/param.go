package contract

import (
	"math"
	"slices"
	"time"
)

// A Kind says how a value is stored, written, drawn and shrunk.
type Kind uint8

// The kinds of value, each named after the function that declares one.
const (
	KindInt Kind = iota
	KindDuration
	KindFloat
	KindRate
	KindChoice
	KindSite
)

// A Field describes one named value of a configuration or a step. It is the
// untyped half of a [Param], for code that handles every contract alike.
type Field struct {
	Name string
	Kind Kind
	// Plain is the value that an absent argument has and that shrinking aims
	// for. Min and Max are inclusive. All three are encoded like [Arg.Raw].
	Plain, Min, Max int64
	// Choices lists the values of a KindChoice field.
	Choices []string
}

// A Param is a typed handle on a [Field].
type Param[T int | time.Duration | float64 | string] struct {
	*Field
	encode func(T) int64
	decode func(int64) T
}

// Int declares a whole number from lo to hi.
func Int(name string, plain, lo, hi int) Param[int] {
	return integer(name, KindInt, plain, lo, hi)
}

// Duration declares a duration from lo to hi.
func Duration(name string, plain, lo, hi time.Duration) Param[time.Duration] {
	return integer(name, KindDuration, plain, lo, hi)
}

// Float declares a number from lo to hi. If both are infinite it may be NaN.
func Float(name string, plain, lo, hi float64) Param[float64] {
	return float(name, KindFloat, plain, lo, hi)
}

// Rate is like [Float] for a number of events a second. It is written as
// "1/3s" where that is exact, and shrinks towards round intervals.
func Rate(name string, plain, lo, hi float64) Param[float64] {
	return float(name, KindRate, plain, lo, hi)
}

// Choice declares one of a few words. The first is the plain one.
func Choice(name string, choices ...string) Param[string] {
	return Param[string]{
		Field:  &Field{Name: name, Kind: KindChoice, Max: int64(len(choices) - 1), Choices: choices},
		encode: func(v string) int64 { return int64(slices.Index(choices, v)) },
		decode: func(raw int64) string { return choices[raw] },
	}
}

func integer[T int | time.Duration](name string, kind Kind, plain, lo, hi T) Param[T] {
	return Param[T]{
		Field:  &Field{Name: name, Kind: kind, Plain: int64(plain), Min: int64(lo), Max: int64(hi)},
		encode: func(v T) int64 { return int64(v) },
		decode: func(raw int64) T { return T(raw) },
	}
}

func float(name string, kind Kind, plain, lo, hi float64) Param[float64] {
	return Param[float64]{
		Field:  &Field{Name: name, Kind: kind, Plain: floatToRaw(plain), Min: floatToRaw(lo), Max: floatToRaw(hi)},
		encode: floatToRaw,
		decode: rawToFloat,
	}
}

func floatToRaw(v float64) int64   { return int64(math.Float64bits(v)) }
func rawToFloat(raw int64) float64 { return math.Float64frombits(uint64(raw)) }

// Is returns the argument that sets p to v, or to the nearest value in range.
func (p Param[T]) Is(v T) Arg { return p.Clamp(p.encode(v)) }

// In returns the value of p in args, or its plain value if it is not there.
func (p Param[T]) In(args Args) T { return p.decode(args.Raw(p.Field)) }

// IsFloat reports whether raw values of f are the bits of a float64.
func (f *Field) IsFloat() bool { return f.Kind == KindFloat || f.Kind == KindRate }

// Clamp returns the argument that sets f to the value in range nearest to raw.
func (f *Field) Clamp(raw int64) Arg {
	if !f.IsFloat() {
		return Arg{f, min(max(raw, f.Min), f.Max)}
	}
	v, lo, hi := rawToFloat(raw), rawToFloat(f.Min), rawToFloat(f.Max)
	switch {
	case !math.IsNaN(v):
		return Arg{f, floatToRaw(min(max(v, lo), hi))}
	case math.IsInf(lo, -1) && math.IsInf(hi, 1):
		return Arg{f, floatToRaw(math.NaN())}
	default:
		return Arg{f, f.Plain}
	}
}

// An Arg is the value of one field.
type Arg struct {
	Field *Field
	// Raw is the number itself, the nanoseconds of a duration, the bits of a
	// float, or the index of a choice or a site.
	Raw int64
}

// Args is a configuration, or the arguments of a step. Treat it as immutable.
type Args []Arg

// Raw returns the raw value of f, or its plain value if it is not there.
func (args Args) Raw(f *Field) int64 {
	for _, a := range args {
		if a.Field == f {
			return a.Raw
		}
	}
	return f.Plain
}

// With returns a copy of args in which a's field has a's value.
func (args Args) With(a Arg) Args {
	args = slices.Clone(args)
	for i := range args {
		if args[i].Field == a.Field {
			args[i] = a
			return args
		}
	}
	return append(args, a)
}

// Equal reports whether both give every field the same value.
func (args Args) Equal(other Args) bool {
	return args.within(other) && other.within(args)
}

func (args Args) within(other Args) bool {
	return !slices.ContainsFunc(args, func(a Arg) bool { return other.Raw(a.Field) != a.Raw })
}

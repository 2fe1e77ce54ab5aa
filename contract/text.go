package contract

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/text/human"
)

// String returns the value as it is saved. [Field.Parse] reads it back exactly.
func (a Arg) String() string {
	switch a.Field.Kind {
	case KindDuration:
		return time.Duration(a.Raw).String()
	case KindFloat:
		return strconv.FormatFloat(rawToFloat(a.Raw), 'g', -1, 64)
	case KindRate:
		return human.Rate(rawToFloat(a.Raw))
	case KindChoice:
		return a.Field.Choices[a.Raw]
	case KindSite:
		return siteName(a.Raw)
	default:
		return strconv.FormatInt(a.Raw, 10)
	}
}

// Parse reads a value of f. One that is out of range is an error.
func (f *Field) Parse(text string) (Arg, error) {
	raw, err := f.parse(strings.TrimSpace(text))
	if err != nil {
		return Arg{}, fmt.Errorf("%s is %q, %w", f.Name, text, err)
	}
	if f.Clamp(raw).Raw != raw {
		return Arg{}, fmt.Errorf("%s is %q, want %v to %v", f.Name, text, Arg{f, f.Min}, Arg{f, f.Max})
	}
	return Arg{f, raw}, nil
}

func (f *Field) parse(text string) (int64, error) {
	switch f.Kind {
	case KindDuration:
		d, err := time.ParseDuration(text)
		return int64(d), want(err, `a duration such as "1.5s"`)
	case KindFloat:
		v, err := strconv.ParseFloat(text, 64)
		return floatToRaw(v), want(err, "a number")
	case KindRate:
		v, err := human.ParseRate(text)
		if math.IsNaN(v) {
			v = math.NaN()
		}
		return floatToRaw(v), want(err, `a rate such as "10/s" or "1/3s"`)
	case KindSite:
		return siteIndex(text), nil
	case KindChoice:
		if i := slices.Index(f.Choices, text); i >= 0 {
			return int64(i), nil
		}
		return 0, errors.New("want one of " + strings.Join(f.Choices, ", "))
	default:
		n, err := strconv.ParseInt(text, 10, 64)
		return n, want(err, "a whole number")
	}
}

// want replaces a parser's error by what the reader should have written.
func want(err error, what string) error {
	if err == nil {
		return nil
	}
	return errors.New("want " + what)
}

// String returns the arguments as "rate 1/3s, burst 1".
func (args Args) String() string {
	parts := make([]string, len(args))
	for i, a := range args {
		parts[i] = a.Field.Name + " " + a.readable()
	}
	return strings.Join(parts, ", ")
}

func (a Arg) readable() string {
	if a.Field.Kind == KindDuration {
		return human.Duration(time.Duration(a.Raw))
	}
	if a.Field.Kind == KindSite {
		return strconv.Quote(a.String())
	}
	return a.String()
}

// String returns the step on one line.
func (s Step) String() string {
	switch s.Op {
	case repeat:
		return fmt.Sprintf("repeat %s times (%s)", human.Count(s.Times), join(s.Steps))
	case together:
		return fmt.Sprintf("together (%s)", join(s.Steps))
	}
	text := s.Op.Name
	for i, f := range s.Op.Fields {
		if a := (Arg{f, s.Args.Raw(f)}); i == 0 && !s.Op.Terse {
			text += " " + a.readable()
		} else if a.Raw != f.Plain {
			text += " " + f.Name + "=" + a.readable()
		}
	}
	return text
}

// String returns the scenario on one line.
func (s Scenario) String() string {
	return fmt.Sprintf("[%v] %s", s.Config, join(s.Steps))
}

func join(steps []Step) string {
	parts := make([]string, len(steps))
	for i, s := range steps {
		parts[i] = s.String()
	}
	return strings.Join(parts, "; ")
}

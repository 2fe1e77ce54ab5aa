package backofftest

import "github.com/shakedown/shakedown/internal/text/human"

// A JitterMode says where a delay d may fall, given a Jitter j above zero. For those
// that do not mention j, the only Jitters generated are 0, for none, and 1.
type JitterMode int

const (
	// Symmetric is from d(1-j) to d(1+j).
	Symmetric JitterMode = iota
	// Additive is from d to d(1+j).
	Additive
	// Full is from 0 to d.
	Full
	// Subtractive is from d(1-j) to d.
	Subtractive
	// Equal is from d/2 to d.
	Equal
	// AboveBase is from Base to d.
	AboveBase
	// Decorrelated is from Base to Factor times the last delay, or at first Factor times
	// Base. Factor is then 3, unless Target.FixedFactor or Target.Configs gives another.
	Decorrelated
)

const decorrelatedFactor = 3

func (m JitterMode) String() string {
	return human.Name(int(m), "Symmetric", "Additive", "Full", "Subtractive", "Equal", "AboveBase", "Decorrelated")
}

// hasAmount reports whether jitter of this mode has an amount, and is not just on or off.
func (m JitterMode) hasAmount() bool { return m == Symmetric || m == Additive || m == Subtractive }

// jittered returns where jitter may take a delay, if no cap follows.
func (o *oracle) jittered(s span) span {
	if o.Jitter == 0 {
		return s
	}
	down, up := s.low*o.Jitter, s.high*o.Jitter
	if o.JitterDuration > 0 {
		down, up = float64(o.JitterDuration), float64(o.JitterDuration)
	}
	switch o.JitterMode {
	case Symmetric:
		return span{s.low - down, s.high + up}
	case Additive:
		return span{s.low, s.high + up}
	case Subtractive:
		return span{s.low - down, s.high}
	case Full:
		return span{0, s.high}
	case Equal:
		return span{s.low / 2, s.high}
	default:
		return span{float64(o.Base), s.high}
	}
}

// decorrelated reports whether each delay grows from the last one as it was jittered.
func (o *oracle) decorrelated() bool { return o.JitterMode == Decorrelated && o.Jitter > 0 }

// growFrom sets the top of the next decorrelated delay's range.
func (o *oracle) growFrom(last float64) {
	o.uncapped = (last + float64(o.Slack)) * o.Factor
	top := min(o.uncapped, float64(o.Max))
	o.plain = span{top, top}
}

// compound sets the range of the next delay, before its own jitter. It may be raised to Base.
func (o *oracle) compound(last span) {
	grown := span{last.low * o.Factor, last.high * o.Factor}.widened(duration(float64(o.Slack)*o.Factor), coarse)
	o.uncapped = grown.low
	o.plain = span{min(grown.low, float64(o.Max)), min(max(grown.high, float64(o.Base)), float64(o.Max))}
}

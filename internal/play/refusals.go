package play

import (
	"cmp"
	"math"
	"slices"

	"github.com/shakedown/shakedown/contract"
)

// An Answer is whether a target took a configuration.
type Answer struct {
	Config  contract.Args
	Refused bool
}

// A Span is values of one field with which the target has refused every configuration.
// Both its ends were seen to be refused.
type Span struct {
	// Field is a place in the plan's Config, and From and To are encoded like [contract.Arg].
	Field    int
	From, To int64
}

const (
	// leastRefusals is how many refusals it takes for a span to be more than chance.
	leastRefusals = 3
	// A blindShare of the draws takes no notice of the spans, in case one is wrong.
	blindShare = 0.1
	// maxRedraws ends the attempt to draw a configuration outside them.
	maxRedraws = 100
)

// RefusedSpans returns a few spans that explain most of the refusals. None holds a value
// that the target has taken.
func (p *Plan) RefusedSpans(answers []Answer) (spans []Span) {
	if !slices.ContainsFunc(answers, func(a Answer) bool { return !a.Refused }) {
		return nil // any field would explain them all
	}
	for {
		best, most := Span{}, 0
		for field := range p.Config {
			if span, n := p.widestSpan(field, answers); n > most {
				best, most = span, n
			}
		}
		if most < leastRefusals {
			return spans
		}
		spans = append(spans, best)
		// What one field explains says nothing of the others.
		answers = slices.DeleteFunc(slices.Clone(answers), func(a Answer) bool { return p.Within([]Span{best}, a.Config) })
	}
}

// widestSpan returns the span of the field that holds most refusals, and their number.
func (p *Plan) widestSpan(field int, answers []Answer) (widest Span, most int) {
	f := p.Config[field]
	if f.Kind == contract.KindSite { // each process numbers them in its own way
		return Span{}, 0
	}
	var taken, refused []int64
	for _, a := range answers {
		if a.Refused {
			refused = append(refused, a.Config.Raw(f))
		} else {
			taken = append(taken, a.Config.Raw(f))
		}
	}
	order := func(a, b int64) int { return compare(f, a, b) }
	slices.SortFunc(taken, order)
	slices.SortFunc(refused, order)
	span, n, lastGap := Span{Field: field}, 0, -1
	for _, v := range refused {
		gap, isTaken := slices.BinarySearchFunc(taken, v, order)
		if isTaken {
			continue
		}
		if gap != lastGap {
			span.From, n, lastGap = v, 0, gap
		}
		span.To, n = v, n+1
		if n > most {
			widest, most = span, n
		}
	}
	return widest, most
}

// Within reports whether the configuration has a value in one of the spans.
func (p *Plan) Within(spans []Span, config contract.Args) bool {
	return slices.ContainsFunc(spans, func(s Span) bool {
		f := p.Config[s.Field]
		return compare(f, s.From, config.Raw(f)) <= 0 && compare(f, config.Raw(f), s.To) <= 0
	})
}

func compare(f *contract.Field, a, b int64) int {
	if f.IsFloat() {
		return cmp.Compare(math.Float64frombits(uint64(a)), math.Float64frombits(uint64(b)))
	}
	return cmp.Compare(a, b)
}

// configOutside draws until a configuration is in none of the spans. So the configurations
// that the target takes keep the odds that its contract gave them.
func (p *Plan) configOutside(spans []Span, g *contract.Gen) contract.Args {
	config := p.config(g)
	if len(spans) == 0 || g.Chance(blindShare) {
		return config
	}
	for n := 0; n < maxRedraws && p.Within(spans, config); n++ {
		config = p.config(g)
	}
	return config
}

// Surprises reports whether the target's answer to a configuration calls for other traits:
// it is a first refusal, or it takes what was thought to be refused.
func (p *Plan) Surprises(traits Traits, a Answer) bool {
	if a.Refused {
		return !traits.Surveyed && len(p.Pinned) == 0
	}
	return p.Within(traits.Refused, a.Config)
}

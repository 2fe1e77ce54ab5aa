package endstate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// This file compares a field with those of other objects.

// A place is one field of one object.
type place struct {
	Name
	path string
}

func (p place) String() string { return p.path + " in " + p.Name.String() }

func (v view) at(p place) string { return v.groups[p.Name].fields[p.path] }

// partedCopies returns each random value of a Secret, with a place that holds the same in every
// run with no faults, and now does not. Other random values, such as the name of a process, may
// be equal only because those runs have no restart.
func (c *Comparison) partedCopies() (pairs [][2]place) {
	var random []place
	for name, g := range c.want[0].groups {
		for path, value := range g.fields {
			p := place{name, path}
			if g.size == 1 && c.got.groups[name].size == 1 && slices.ContainsFunc(c.want, func(v view) bool { return v.at(p) != value }) {
				random = append(random, p)
			}
		}
	}
	slices.SortFunc(random, func(a, b place) int { return cmp.Or(byText(a.Name, b.Name), strings.Compare(a.path, b.path)) })
	secret := func(p place) bool { return p.Kind == "Secret" && strings.HasPrefix(p.path, "data.") }
	for i, original := range random {
		for j, other := range random {
			parted := func(v view) bool { return v.at(original) != v.at(other) }
			if secret(original) && (i < j || !secret(other)) && parted(c.got) && !slices.ContainsFunc(c.want, parted) {
				pairs = append(pairs, [2]place{original, other})
			}
		}
	}
	return pairs
}

// dealtOtherwise reports whether the objects of a kind have the same numbers at a path, in another
// order. Ports and addresses go to whoever asks first, and a fault may change who that is.
func (c *Comparison) dealtOtherwise(kind, path string) bool {
	values := func(v view) (all []string) {
		for name, g := range v.groups {
			if value, ok := g.fields[path]; ok && name.Kind == kind {
				all = append(all, value)
			}
		}
		slices.Sort(all)
		return all
	}
	got := values(c.got)
	words := func(value string) []string { return strings.FieldsFunc(value, unicode.IsDigit) }
	return len(got) > 1 && slices.Equal(got, values(c.want[0])) &&
		!slices.ContainsFunc(got, func(value string) bool { return !slices.Equal(words(value), words(got[0])) })
}

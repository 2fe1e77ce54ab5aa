// Package endstate compares what a cluster holds after faults with what it holds after runs
// that had none. Whatever differs between those runs varies by itself, and is left out.
package endstate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// A Name identifies an object.
type Name struct{ Kind, Namespace, Name string }

func (n Name) String() string {
	if n.Namespace == "" {
		return n.Kind + " " + n.Name
	}
	return n.Kind + " " + n.Namespace + "/" + n.Name
}

// An Object is one that the cluster holds.
type Object struct {
	Name
	UID, GenerateName string
	// JSON is nil for an object that is not compared, though others may refer to it.
	JSON []byte
	// OwnStatus says that its status is the controller's work, and not the cluster's.
	OwnStatus bool
}

// A State is how one run ended.
type State struct {
	Objects []Object
	// Given holds what the workload created, in order. Two runs may name those differently.
	Given []Name
	// Deleted holds what the controller deleted.
	Deleted []Name
}

// A Comparison is of one state with those of runs that had no faults.
type Comparison struct {
	got  view
	want []view
	// These hold the fields, as Kind.path, and the groups whose values or sizes vary between those runs.
	variesField map[string]bool
	variesSize  map[Name]bool
}

// Compare needs at least one state to want. It leaves out the fields in ignore, each given as
// a kind and perhaps a path, such as Widget.status.attempts.
func Compare(got State, want []State, ignore []string) *Comparison {
	c := &Comparison{variesField: map[string]bool{}, variesSize: map[Name]bool{}}
	renamed := make([]State, len(want))
	for i, s := range want {
		renamed[i] = s.namedLike(got)
	}
	random := randomNames(renamed)
	c.got = got.view(random, ignore)
	for _, s := range renamed {
		c.want = append(c.want, s.view(random, ignore))
	}
	for _, other := range c.want[1:] {
		c.learn(c.want[0], other)
	}
	return c
}

func (c *Comparison) learn(a, b view) {
	for name := range union(a.groups, b.groups) {
		x, y := a.groups[name], b.groups[name]
		if x.size != y.size {
			c.variesSize[name] = true
			continue
		}
		for path := range union(x.fields, y.fields) {
			if x.fields[path] != y.fields[path] {
				c.variesField[name.Kind+"."+path] = true
			}
		}
	}
}

// Diff says how the state differs, if it does: at length, and in words that name no one object.
func (c *Comparison) Diff() (text, gist string) {
	var found, gists []string
	add := func(name Name, how, text string) {
		found, gists = append(found, text), append(gists, name.Kind+" "+how)
	}
	want := c.want[0]
	for _, name := range slices.SortedFunc(maps.Keys(union(c.got.groups, want.groups)), byText) {
		switch x, y := want.groups[name], c.got.groups[name]; {
		case c.variesSize[name]:
		case y.size == 0:
			add(name, "missing", fmt.Sprint(name, " is missing"))
		case x.size == 0:
			add(name, "extra", fmt.Sprint(name, " should not be there"))
		case x.size != y.size:
			add(name, map[bool]string{true: "missing", false: "extra"}[y.size < x.size], fmt.Sprintf("there are %d of %v, want %d", y.size, name, x.size))
		default:
			if before, after := c.differing(name.Kind, x.fields, y.fields); len(before)+len(after) > 0 {
				// go-cmp now and then uses spaces that do not break.
				diff := strings.ReplaceAll(strings.TrimSpace(cmp.Diff(before, after)), "\u00a0", " ")
				add(name, "different", fmt.Sprintf("%v differs (-want +got):\n  %s", name, diff))
			}
		}
	}
	for _, pair := range c.partedCopies() {
		add(pair[1].Name, "different", fmt.Sprintf("%v differs from %v, of which it should be a copy", pair[1], pair[0]))
	}
	const most = 6
	if len(found) > most {
		found = append(found[:most], fmt.Sprintf("and %d more", len(found)-most))
	}
	return strings.Join(found, "\n"), strings.Join(slices.Compact(slices.Sorted(slices.Values(gists))), ", ")
}

// differing returns the fields in which two groups differ for no reason that is known.
func (c *Comparison) differing(kind string, a, b map[string]string) (before, after map[string]string) {
	before, after = maps.Clone(a), maps.Clone(b)
	for path := range union(a, b) {
		if a[path] == b[path] || c.variesField[kind+"."+path] || c.dealtOtherwise(kind, path) {
			delete(before, path)
			delete(after, path)
		}
	}
	return before, after
}

// Lives reports whether every run with no faults has left the object alone, and ends with it.
func (c *Comparison) Lives(name Name) bool {
	return !slices.ContainsFunc(c.want, func(v view) bool { return v.groups[name].size == 0 || slices.Contains(v.deleted, name) })
}

// Changes returns the paths at which two versions of an object differ, times aside.
func Changes(before, after Object, ignore []string) (paths []string) {
	a, b := before.fields(nil, ignore), after.fields(nil, ignore)
	for path := range union(a, b) {
		if a[path] != b[path] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func union[K comparable, V any](a, b map[K]V) map[K]V {
	both := make(map[K]V, len(a))
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

func byText(a, b Name) int { return strings.Compare(a.String(), b.String()) }

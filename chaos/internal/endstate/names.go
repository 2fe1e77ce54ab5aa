package endstate

import (
	"slices"
	"strings"
)

// namedLike returns s as if its workload had chosen the names that the other's did.
func (s State) namedLike(other State) State {
	renamed := map[string]words{} // by namespace
	left := slices.Clone(other.Given)
	for _, ours := range s.Given {
		i := slices.IndexFunc(left, func(n Name) bool { return n.Kind == ours.Kind && n.Namespace == ours.Namespace })
		if i < 0 {
			continue
		}
		if theirs := left[i].Name; theirs != ours.Name {
			renamed[ours.Namespace] = append(renamed[ours.Namespace], word{ours.Name, theirs})
		}
		left = slices.Delete(left, i, i+1)
	}
	if len(renamed) == 0 {
		return s
	}
	// A name means first what it does in the namespace where it is used.
	var anywhere words
	for _, n := range s.Given {
		anywhere = append(anywhere, renamed[n.Namespace]...)
	}
	in := func(namespace string) words { return slices.Concat(renamed[namespace], anywhere).longestFirst() }
	out := State{Given: other.Given}
	for _, o := range s.Objects {
		names := in(o.Namespace)
		o.Name.Name, o.GenerateName = names.replace(o.Name.Name), names.replace(o.GenerateName)
		if o.JSON != nil {
			o.JSON = []byte(names.replace(string(o.JSON)))
		}
		out.Objects = append(out.Objects, o)
	}
	for _, n := range s.Deleted {
		n.Name = in(n.Namespace).replace(n.Name)
		out.Deleted = append(out.Deleted, n)
	}
	return out
}

// randomNames returns a test of whether an object's name was made up: some of its kind have
// names that are not the same in every state, and its own is not among those that are.
func randomNames(states []State) func(Object) bool {
	seenIn, kinds := map[Name]int{}, map[string]bool{}
	for _, s := range states {
		for _, o := range s.Objects {
			if o.JSON != nil && o.GenerateName == "" {
				seenIn[o.Name]++
			}
		}
	}
	for name, n := range seenIn {
		kinds[name.Kind] = kinds[name.Kind] || n == 1 && len(states) > 1
	}
	return func(o Object) bool { return kinds[o.Kind] && seenIn[o.Name] < len(states) }
}

// words are replacements of whole words, which end where letters and digits do.
type (
	words []word
	word  struct{ from, to string }
)

func (ws words) longestFirst() words {
	slices.SortStableFunc(ws, func(a, b word) int { return len(b.from) - len(a.from) })
	return ws
}

func (ws words) replace(text string) string {
	if !slices.ContainsFunc(ws, func(w word) bool { return strings.Contains(text, w.from) }) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); {
		found := -1
		if i == 0 || !alphanumeric(text[i-1]) {
			found = slices.IndexFunc(ws, func(w word) bool {
				rest, ok := strings.CutPrefix(text[i:], w.from)
				return ok && (rest == "" || !alphanumeric(rest[0]))
			})
		}
		if found < 0 {
			out.WriteByte(text[i])
			i++
			continue
		}
		out.WriteString(ws[found].to)
		i += len(ws[found].from)
	}
	return out.String()
}

func alphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

package spec

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An entry is a value in a mapping. Its line is that of its key.
type entry struct {
	key string
	value
}

func (v value) below(key string) string { return strings.TrimPrefix(v.path+"."+key, ".") }

// entries returns a mapping's own entries, and then the entries that it merges in with <<.
func (v value) entries() []entry {
	if !v.is(yaml.MappingNode) {
		if v.set() {
			v.fail("want a mapping, with lines of the form key: value")
		}
		return nil
	}
	var own, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := v.at(pair[0], v.path)
		if pair[0].ShortTag() == "!!merge" {
			for _, base := range v.at(pair[1], v.path).list() {
				base.path = v.path
				merged = append(merged, base.entries()...)
			}
			continue
		}
		e := entry{key: key.text()}
		e.value = v.at(pair[1], v.below(e.key))
		e.line = key.line
		if first, twice := lines[e.key]; twice {
			e.fail("this key is already on line %d; keep one of the two", first)
			continue
		}
		own, lines[e.key] = append(own, e), e.line
	}
	for _, e := range merged {
		if _, overridden := lines[e.key]; !overridden {
			own, lines[e.key] = append(own, e), e.line
		}
	}
	return own
}

// find follows keys down from v, and reports no mistake. If it cannot, the result
// is not set, and has the line of the last key that it found.
func (v value) find(keys ...string) value {
	l := v.l
	v.l = &loader{}
	for _, key := range keys {
		entries := v.entries()
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key }); i >= 0 {
			v = entries[i].value
		} else {
			v.node, v.path = nil, v.below(key)
		}
	}
	v.l = l
	return v
}

// peek returns the text of a scalar, or "", and reports no mistake.
func (v value) peek() string {
	if !v.is(yaml.ScalarNode) {
		return ""
	}
	return v.node.Value
}

// A mapping has fixed keys: those that are asked for before done.
type mapping struct {
	value
	kind    string
	given   []entry
	known   []string
	missing [][2]string // key and hint
}

func (v value) mapping(kind string) *mapping {
	return &mapping{value: v, kind: kind, given: v.entries()}
}

func (m *mapping) get(key string) value {
	m.known = append(m.known, key)
	return m.find(key)
}

// need is get for a required key. The hint says what to give.
func (m *mapping) need(key, hint string) value {
	v := m.get(key)
	if !v.set() {
		m.missing = append(m.missing, [2]string{key, hint})
	}
	return v
}

// done reports unknown and missing keys, and one that is misspelt only once.
// It returns whether every key was known.
func (m *mapping) done() bool {
	m.l.keys[m.kind] = m.known
	meant := map[string]bool{}
	for _, e := range m.given {
		if !slices.Contains(m.known, e.key) {
			e.path = m.path
			e.fail("unknown key %.60q; %s", withoutValue(e.key), suggest(e.key, m.known))
			meant[nearest(e.key, m.known)] = true
		}
	}
	for _, miss := range m.missing {
		if !meant[miss[0]] && m.is(yaml.MappingNode) {
			m.fail("%s is missing; give %s", miss[0], miss[1])
		}
	}
	return len(meant) == 0
}

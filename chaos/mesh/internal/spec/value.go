package spec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// A value is a YAML node that knows where it is. Reading it as the wrong thing
// records a mistake and gives a fallback, so that one pass finds every mistake.
type value struct {
	l    *loader
	file string
	line int
	path string
	node *yaml.Node // nil if absent or null
}

// at returns the value of n, a node in the same file as v.
func (v value) at(n *yaml.Node, path string) value {
	v.line, v.path = n.Line, path
	if n.Alias != nil {
		n = n.Alias
	}
	switch {
	case n.ShortTag() == "!!null":
		n = nil
	case n.Kind == yaml.MappingNode && n.Style == yaml.FlowStyle && len(n.Content) == 2 &&
		"{"+n.Content[0].Value+"}" == Placeholder && n.Content[1].ShortTag() == "!!null":
		// Without quotes, YAML takes the placeholder for a mapping.
		n = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: Placeholder}
	}
	v.node = n
	return v
}

func (v value) set() bool              { return v.node != nil }
func (v value) is(kind yaml.Kind) bool { return v.set() && v.node.Kind == kind }

func (v value) empty() bool { return !v.set() || len(v.node.Content)+len(v.node.Value) == 0 }

func (v value) fail(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if v.path != "" {
		text = v.path + ": " + text
	}
	v.l.report(v.file, v.line, "%s", text)
}

// want reports that v is not what it should be.
func (v value) want(what string) {
	got := "nothing"
	switch {
	case v.is(yaml.ScalarNode):
		got = fmt.Sprintf("%.60q", v.node.Value)
	case v.is(yaml.MappingNode):
		got = "a mapping"
	case v.is(yaml.SequenceNode):
		got = "a list"
	}
	v.fail("got %s, want %s", got, what)
}

// scalar reads v with parse, which says whether the text was good.
func scalar[T any](v value, fallback T, want string, parse func(string) (T, bool)) T {
	if !v.set() {
		return fallback
	}
	if v.is(yaml.ScalarNode) {
		if x, ok := parse(v.node.Value); ok {
			return x
		}
	}
	v.want(want)
	return fallback
}

func (v value) text() string { return v.matching("text", func(string) bool { return true }) }

func (v value) matching(want string, ok func(string) bool) string {
	return scalar(v, "", want, func(s string) (string, bool) { return s, ok(s) })
}

// choice returns one of the known words, or "".
func (v value) choice(known ...string) string {
	if !v.is(yaml.ScalarNode) {
		return v.text()
	}
	if s := v.node.Value; !slices.Contains(known, s) {
		v.fail("unknown value %.60q; %s", s, suggest(s, known))
		return ""
	}
	return v.node.Value
}

func (v value) boolean() bool {
	return scalar(v, false, "true or false", func(s string) (b, ok bool) {
		err := yaml.Unmarshal([]byte(s), &b)
		return b, err == nil && s != ""
	})
}

func (v value) integer(fallback, lo, hi int) int {
	return scalar(v, fallback, fmt.Sprintf("a whole number from %d to %d", lo, hi), func(s string) (int, bool) {
		n, err := strconv.Atoi(s)
		return n, err == nil && lo <= n && n <= hi
	})
}

func (v value) number(fallback, lo, hi float64, want string) float64 {
	return scalar(v, fallback, want, func(s string) (float64, bool) {
		x, err := strconv.ParseFloat(s, 64)
		return x, err == nil && lo <= x && x <= hi
	})
}

// bound returns nil if v is absent.
func (v value) bound() *float64 {
	if !v.set() {
		return nil
	}
	return new(v.number(math.NaN(), -math.MaxFloat64, math.MaxFloat64, "a number"))
}

func (v value) share(fallback float64) float64 {
	return scalar(v, fallback, "a share above 0 and at most 1, such as 0.99 or 99%", func(s string) (float64, bool) {
		if digits, ok := strings.CutSuffix(s, "%"); ok {
			s = strings.TrimSpace(digits) + "e-2" // exact, which dividing is not
		}
		x, err := strconv.ParseFloat(s, 64)
		return x, err == nil && 0 < x && x <= 1
	})
}

const maxDuration = 24 * time.Hour

func (v value) duration(fallback time.Duration) time.Duration {
	return v.durationFrom(time.Millisecond, fallback)
}

func (v value) durationFrom(least, fallback time.Duration) time.Duration {
	want := fmt.Sprintf("a duration with its unit, from %v to 24h, such as 30s or 1m30s", least)
	return scalar(v, fallback, want, func(s string) (time.Duration, bool) {
		d, err := time.ParseDuration(s)
		return d, err == nil && least <= d && d <= maxDuration
	})
}

// list returns the items of a list. Any other value is a list of one.
func (v value) list() []value {
	if !v.set() {
		return nil
	}
	if !v.is(yaml.SequenceNode) {
		return []value{v}
	}
	var items []value
	for i, n := range v.node.Content {
		if item := v.at(n, fmt.Sprintf("%s[%d]", v.path, i)); item.set() {
			items = append(items, item)
		} else {
			item.fail("this item is empty; fill it in or remove it")
		}
	}
	return items
}

// texts reads a mapping of text to text.
func (v value) texts() map[string]string {
	m := map[string]string{}
	for _, e := range v.entries() {
		m[e.key] = e.text()
	}
	return m
}

// plain returns v as encoding/json would hold it, for objects of unknown type.
func (v value) plain() any {
	switch {
	case !v.set():
		return nil
	case v.is(yaml.MappingNode):
		m := map[string]any{}
		for _, e := range v.entries() {
			m[e.key] = e.plain()
		}
		return m
	case v.is(yaml.SequenceNode):
		items := []any{}
		for _, item := range v.list() {
			items = append(items, item.plain())
		}
		return items
	}
	var whole int64
	switch tag := v.node.ShortTag(); {
	case tag == "!!bool":
		return v.boolean()
	case tag == "!!int" && v.node.Decode(&whole) == nil:
		return whole
	case tag == "!!float":
		return *v.bound()
	}
	return v.node.Value
}

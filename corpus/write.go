package corpus

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// format lays the file out with one step to a line, so that it reads and diffs well.
func (f *File) format() ([]byte, error) {
	var b bytes.Buffer
	version, schedule := 1, ""
	if f.Schedule != nil {
		version, schedule = Version, ",\n  \"schedule\": "+f.Schedule.format()
	}
	fmt.Fprintf(&b, "{\n  \"version\": %d,\n", version)
	for _, field := range [][2]string{
		{"package", f.Package}, {"test", f.Test}, {"target", f.Target}, {"contract", f.Contract}, {"invariant", f.Invariant},
	} {
		fmt.Fprintf(&b, "  %q: %s,\n", field[0], quote(field[1]))
	}
	if f.Accepted != "" {
		fmt.Fprintf(&b, "  \"accepted\": %s,\n", quote(f.Accepted))
	}
	fmt.Fprintf(&b, "  \"config\": {%s},\n  \"steps\": %s%s\n}\n", strings.Join(f.Config.members(), ", "), formatSteps(f.Steps, "  "), schedule)
	if _, err := Parse(b.Bytes()); err != nil {
		return nil, fmt.Errorf("the scenario would not load again: %w", err)
	}
	return b.Bytes(), nil
}

func formatSteps(steps []Step, indent string) string {
	if len(steps) == 0 {
		return "[]"
	}
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = indent + "  " + s.format(indent+"  ")
	}
	return "[\n" + strings.Join(lines, ",\n") + "\n" + indent + "]"
}

func (s Step) format(indent string) string {
	switch s.Do {
	case repeat:
		return fmt.Sprintf(`{"repeat": %d, "steps": %s}`, s.Times, formatSteps(s.Steps, indent))
	case together:
		return fmt.Sprintf(`{"together": %s}`, formatSteps(s.Steps, indent))
	}
	return "{" + strings.Join(append([]string{`"do": ` + quote(s.Do)}, s.Args.members()...), ", ") + "}"
}

// MarshalJSON writes the step as it is saved.
func (s Step) MarshalJSON() ([]byte, error) { return []byte(s.format("")), nil }

// smallNumber matches what any JSON tool carries through unchanged.
var smallNumber = regexp.MustCompile(`^(0|-?[1-9]\d{0,14})$`)

func (v Values) members() []string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		text := v[name]
		if !smallNumber.MatchString(text) {
			text = quote(text)
		}
		members = append(members, quote(name)+": "+text)
	}
	return members
}

func quote(s string) string {
	text, err := json.Marshal(s)
	if err != nil {
		return strconv.Quote(s)
	}
	return string(text)
}

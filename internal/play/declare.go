package play

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
)

// Lines are those of some declarations, with at most one for a field. Treat them as immutable.
type Lines []string

// FieldOf returns the field that the line of a declaration sets.
func FieldOf(line string) string {
	field, _, _ := strings.Cut(line, ":")
	return strings.TrimSpace(field)
}

// With returns the lines and this one, which replaces any for its field.
func (l Lines) With(line string) Lines { return append(l.Without(line), line) }

// Without returns the lines but that for the field of this one.
func (l Lines) Without(line string) Lines {
	return slices.DeleteFunc(slices.Clone(l), func(other string) bool { return FieldOf(other) == FieldOf(line) })
}

// Key is the same for the same lines in any order.
func (l Lines) Key() string { return strings.Join(slices.Sorted(slices.Values(l)), "\n") }

// A Declared is the plan of a target to which lines have been added.
type Declared struct {
	*Plan
	// Made holds the declarations of those lines.
	Made []contract.Declaration

	further []contract.Declaration
	// next holds what each further line has led to, and nil if to no valid target.
	next map[string]*Declared
}

// Undeclared returns p as the start for adding lines.
func Undeclared(p *Plan) *Declared { return &Declared{Plan: p} }

// Further returns what could still be declared.
func (d *Declared) Further() []contract.Declaration {
	if d.further == nil && d.Declarations != nil {
		d.further = d.Declarations()
	}
	return d.further
}

// With returns the target with the lines added. One may be offered, or valid, only
// after another, so they are added in the first order that works.
func (d *Declared) With(lines Lines) (*Declared, error) {
	if len(lines) == 0 {
		return d, nil
	}
	for _, line := range lines {
		if next := d.with(line); next != nil {
			return next.With(lines.Without(line))
		}
	}
	return nil, fmt.Errorf("target %q cannot declare %q", d.Name, lines)
}

func (d *Declared) with(line string) *Declared {
	if next, known := d.next[line]; known {
		return next
	}
	if d.next == nil {
		d.next = map[string]*Declared{}
	}
	d.next[line] = nil
	i := slices.IndexFunc(d.Further(), func(f contract.Declaration) bool { return f.Line == line })
	if i < 0 {
		return nil
	}
	if plan, err := NewPlan(d.further[i].Target); err == nil {
		d.next[line] = &Declared{Plan: plan, Made: append(slices.Clone(d.Made), d.further[i])}
	}
	return d.next[line]
}

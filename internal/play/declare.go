package play

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shakedown/shakedown/contract"
)

// A Line is the source line of a declaration.
type Line struct {
	Text string
	// Replaced holds earlier lines for its field. The line may be offered only after them.
	Replaced []string
}

// Lines has at most one line for a field. Treat it as immutable.
type Lines []Line

// FieldOf returns the field that the line of a declaration sets.
func FieldOf(line string) string {
	field, _, _ := strings.Cut(line, ":")
	return strings.TrimSpace(field)
}

// For returns the line that sets the same field as text, or the zero Line.
func (l Lines) For(text string) Line {
	if i := slices.IndexFunc(l, func(line Line) bool { return FieldOf(line.Text) == FieldOf(text) }); i >= 0 {
		return l[i]
	}
	return Line{}
}

// With returns the lines with text added, in place of any line for the same field.
func (l Lines) With(text string) Lines {
	line := Line{Text: text}
	if old := l.For(text); old.Text != "" {
		line.Replaced = append(slices.Clone(old.Replaced), old.Text)
	}
	return append(l.Without(text), line)
}

// Without returns the lines, less the one that sets the same field as text.
func (l Lines) Without(text string) Lines {
	return slices.DeleteFunc(slices.Clone(l), func(line Line) bool { return FieldOf(line.Text) == FieldOf(text) })
}

// Key is the same for the same lines in any order.
func (l Lines) Key() string {
	texts := names(l, func(line Line) string { return line.Text })
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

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

// With returns the target with the lines added. A line may be offered, or valid, only
// after another line, so they are added in the first order that works.
func (d *Declared) With(lines Lines) (*Declared, error) {
	if len(lines) == 0 {
		return d, nil
	}
	for _, line := range lines {
		if next := d.withLine(line); next != nil {
			return next.With(lines.Without(line.Text))
		}
	}
	return nil, fmt.Errorf("target %q cannot declare %q", d.Name, lines.Key())
}

func (d *Declared) withLine(line Line) *Declared {
	for _, earlier := range line.Replaced {
		if d.withText(line.Text) == nil {
			d = cmp.Or(d.withText(earlier), d)
		}
	}
	return d.withText(line.Text)
}

func (d *Declared) withText(text string) *Declared {
	if next, known := d.next[text]; known {
		return next
	}
	if d.next == nil {
		d.next = map[string]*Declared{}
	}
	d.next[text] = nil
	i := slices.IndexFunc(d.Further(), func(f contract.Declaration) bool { return f.Line == text })
	if i < 0 {
		return nil
	}
	if plan, err := NewPlan(d.further[i].Target); err == nil {
		made := slices.DeleteFunc(slices.Clone(d.Made), func(m contract.Declaration) bool { return FieldOf(m.Line) == FieldOf(text) })
		d.next[text] = &Declared{Plan: plan, Made: append(made, d.further[i])}
	}
	return d.next[text]
}

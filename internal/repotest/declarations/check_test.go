package declarations

import (
	"fmt"
	"go/ast"
	"go/parser"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/report"
)

// An offer is a declaration, and the target that it was offered to.
type offer struct {
	contract.Declaration
	to contract.Target
}

func (o offer) String() string { return fmt.Sprintf("%v{%s}", fields(o.to).Type(), o.Line) }

func fields(target contract.Target) reflect.Value { return reflect.Indirect(reflect.ValueOf(target)) }

// literal returns a target that has only the line, as a hint prints it.
func (o offer) literal() string {
	hint := report.Hint{Lines: []report.Declaration{{Line: o.Line, GivesUp: o.GivesUp}}}
	printed := strings.Split(hint.Text(""), "\n\n")[1]
	return fmt.Sprintf("%v{\n%s\n}", fields(o.to).Type(), printed)
}

// field returns what the line's field is in a target.
func (o offer) field(target contract.Target) reflect.Value {
	return fields(target).FieldByName(play.FieldOf(o.Line))
}

// problem says what is wrong with an offer, as far as that shows without compiling it.
func (o offer) problem() string {
	expr, _ := parser.ParseExpr(o.literal())
	literal, _ := expr.(*ast.CompositeLit)
	switch {
	case !strings.HasSuffix(o.GivesUp, ".") || !strings.Contains(o.GivesUp, " "):
		return "its GivesUp is no sentence"
	case o.Target == nil || fields(o.Target).Type() != fields(o.to).Type():
		return "its Target is of another type"
	case !strings.HasSuffix(o.Line, ",") || strings.Contains(o.Line, "\n") || literal == nil || len(literal.Elts) != 1:
		return "it is not one line that sets one field and ends in a comma"
	case !o.field(o.to).IsValid() || !o.field(o.to).CanInterface():
		return "the target has no such field"
	case play.FieldOf(o.Line) == "Waive":
		return "a waiver is no declaration"
	case show(o.field(o.to)) == show(o.field(o.Target)):
		return "it is declared already"
	case describe(o.pasted()) != describe(o.Target):
		return "its Target differs in more than that field"
	}
	was, now := steps(o.to), steps(o.Target)
	if now != "" && now != was {
		return "its Target has other ops or settings"
	}
	return ""
}

// pasted returns the target that a user would have, if the line sets what it should.
func (o offer) pasted() contract.Target {
	pasted := reflect.New(fields(o.to).Type())
	pasted.Elem().Set(fields(o.to))
	pasted.Elem().FieldByName(play.FieldOf(o.Line)).Set(o.field(o.Target))
	return pasted.Interface().(contract.Target)
}

func show(v reflect.Value) string { return fmt.Sprintf("%#v", v) }

// describe tells two targets apart. A contract may fill in defaults before it declares,
// so they are compared as it passes them on to their own declarations.
func describe(target contract.Target) string {
	spec, err := target.Spec()
	if err != nil {
		return err.Error()
	}
	var b strings.Builder
	for _, inv := range spec.Invariants {
		fmt.Fprintln(&b, inv.Name, inv.Guarantee)
	}
	further := offersTo(target)
	for _, o := range further {
		fmt.Fprintln(&b, o.Line, show(fields(o.Target)))
	}
	if len(further) == 0 {
		b.WriteString(show(fields(target)))
	}
	return b.String()
}

// steps lists what a scenario can name, and nothing for a target that is not valid.
func steps(target contract.Target) string {
	spec, err := target.Spec()
	if err != nil {
		return ""
	}
	names := []string{spec.Name, spec.Contract}
	for _, op := range append([]*contract.Op{{Fields: spec.Config}}, spec.Ops...) {
		names = append(names, op.Name)
		for _, f := range op.Fields {
			names = append(names, f.Name)
		}
	}
	return strings.Join(names, " ")
}

func offersTo(target contract.Target) (offers []offer) {
	if spec, err := target.Spec(); err == nil && spec.Declarations != nil {
		for _, d := range spec.Declarations() {
			offers = append(offers, offer{d, target})
		}
	}
	return offers
}

// mismatches compiles the lines in one program, and tells of each that sets another
// value than its Target has. The error holds what the compiler said.
func mismatches(t *testing.T, offers []offer) (problems []string, _ error) {
	t.Helper()
	byLiteral := map[string][]offer{}
	for _, o := range offers {
		byLiteral[o.literal()] = append(byLiteral[o.literal()], o)
	}
	literals := slices.Sorted(maps.Keys(byLiteral))
	imports, body := map[string]bool{"fmt": true, "reflect": true}, ""
	for _, literal := range literals {
		o := byLiteral[literal][0]
		for _, name := range o.imports() {
			imports[name] = true
		}
		body += fmt.Sprintf("//line %q:1\nfmt.Printf(\"%%#v\\n\", reflect.ValueOf(%s.%s))\n", strings.ReplaceAll(o.String(), ":", ""), literal, play.FieldOf(o.Line))
	}
	source := "package main\n"
	for name := range imports {
		source += fmt.Sprintf("import %q\n", name)
	}
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(source+"func main() {\n"+body+"}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "go", "run", file).CombinedOutput()
	values := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil || len(values) != len(literals) {
		return nil, fmt.Errorf("the lines do not compile and run:\n%s", out)
	}
	for i, literal := range literals {
		for _, o := range byLiteral[literal] {
			if want := show(o.field(o.Target)); values[i] != want {
				problems = append(problems, fmt.Sprintf("%v sets %s, and its Target has %s", o, values[i], want))
				break
			}
		}
	}
	return problems, nil
}

// imports returns the contract's package, and those of the standard library that the line names.
func (o offer) imports() []string {
	own := fields(o.to).Type().PkgPath()
	paths := []string{own}
	expr, _ := parser.ParseExpr(o.literal()) // problem has seen that it parses
	for node := range ast.Preorder(expr) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Name != path.Base(own) {
				paths = append(paths, name.Name)
			}
		}
	}
	return paths
}

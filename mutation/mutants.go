package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"strings"
)

// A mutant is one change to one function.
type mutant struct {
	// name has no line number, so that it outlives edits elsewhere:
	// "pool.group.room: g.Size - g.size() => g.Size + g.size()".
	name string
	// id picks it in the judge's binary, where 0 is the unmutated code.
	id   int
	file *file
	fn   *ast.FuncDecl
	edit
}

// An edit replaces the source of a node.
type edit struct {
	node ast.Node
	with string
	// shown stands for with in the mutant's name.
	shown string
}

var replacements = map[token.Token][]token.Token{
	token.LSS: {token.LEQ, token.GEQ}, token.LEQ: {token.LSS, token.GTR}, token.EQL: {token.NEQ},
	token.GTR: {token.GEQ, token.LEQ}, token.GEQ: {token.GTR, token.LSS}, token.NEQ: {token.EQL},
	token.ADD: {token.SUB}, token.SUB: {token.ADD}, token.MUL: {token.QUO}, token.QUO: {token.MUL}, token.REM: {token.MUL},
	token.AND: {token.OR}, token.OR: {token.AND}, token.XOR: {token.AND}, token.AND_NOT: {token.AND},
	token.SHL: {token.SHR}, token.SHR: {token.SHL}, token.LAND: {token.LOR}, token.LOR: {token.LAND},
	token.INC: {token.DEC}, token.DEC: {token.INC}, token.BREAK: {token.CONTINUE}, token.CONTINUE: {token.BREAK},
	token.ADD_ASSIGN: {token.SUB_ASSIGN, token.ASSIGN}, token.SUB_ASSIGN: {token.ADD_ASSIGN, token.ASSIGN},
	token.MUL_ASSIGN: {token.QUO_ASSIGN, token.ASSIGN}, token.QUO_ASSIGN: {token.MUL_ASSIGN, token.ASSIGN},
}

var opposites = map[string]string{"min": "max", "max": "min"}

// mutants returns those of one function, whether or not they compile.
func (f *file) mutants(fn *ast.FuncDecl) []*mutant {
	var all []*mutant
	seen := map[string]int{}
	for node := range ast.Preorder(fn.Body) {
		for _, e := range f.edits(node) {
			name := fmt.Sprintf("%s.%s: %s => %s", f.syntax.Name, funcName(fn), firstLine(f.text(e.node)), firstLine(e.shown))
			seen[name]++
			if seen[name] > 1 {
				name += fmt.Sprint(" #", seen[name])
			}
			all = append(all, &mutant{name: name, file: f, fn: fn, edit: e})
		}
	}
	return all
}

func (f *file) edits(node ast.Node) []edit {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		return append(f.replace(n, n.OpPos, n.Op), f.dropSides(n)...)
	case *ast.UnaryExpr:
		return f.replace(n, n.OpPos, n.Op)
	case *ast.AssignStmt:
		return f.replace(n, n.TokPos, n.Tok)
	case *ast.IncDecStmt:
		return f.replace(n, n.TokPos, n.Tok)
	case *ast.BranchStmt:
		return f.replace(n, n.TokPos, n.Tok)
	case *ast.CallExpr:
		if opposite, ok := opposites[f.text(n.Fun)]; ok {
			with := opposite + f.between(n.Lparen, n.End())
			return []edit{{n, with, with}}
		}
	case *ast.BlockStmt:
		return f.deleteEach(n.List)
	case *ast.CaseClause:
		return f.deleteEach(n.Body)
	case *ast.CommClause:
		return f.deleteEach(n.Body)
	}
	return nil
}

func (f *file) replace(n ast.Node, at token.Pos, op token.Token) (edits []edit) {
	for _, other := range replacements[op] {
		with := f.between(n.Pos(), at) + other.String() + f.between(at+token.Pos(len(op.String())), n.End())
		edits = append(edits, edit{n, with, with})
	}
	return edits
}

// What is dropped or deleted stays as dead code, so that its variables are still used.

func (f *file) dropSides(n *ast.BinaryExpr) []edit {
	neutral, ok := map[token.Token]string{token.LAND: "(true || %s)", token.LOR: "(false && (%s))"}[n.Op]
	if !ok {
		return nil
	}
	x, y := f.text(n.X), f.text(n.Y)
	return []edit{
		{n, x + n.Op.String() + fmt.Sprintf(neutral, y), x},
		{n, fmt.Sprintf(neutral, x) + n.Op.String() + y, y},
	}
}

func (f *file) deleteEach(list []ast.Stmt) (edits []edit) {
	for _, s := range list {
		switch s.(type) {
		case *ast.ExprStmt, *ast.AssignStmt, *ast.IncDecStmt, *ast.SendStmt, *ast.GoStmt, *ast.DeferStmt, *ast.ReturnStmt, *ast.BranchStmt:
			edits = append(edits, edit{s, "if false {" + f.text(s) + "}", "(deleted)"})
		}
	}
	return edits
}

// funcName is "group.room" for a method of *group[K, R].
func funcName(fn *ast.FuncDecl) string {
	if fn.Recv != nil {
		for node := range ast.Preorder(fn.Recv.List[0].Type) {
			if receiver, ok := node.(*ast.Ident); ok {
				return receiver.Name + "." + fn.Name.Name
			}
		}
	}
	return fn.Name.Name
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func (m *mutant) pkg() string { return m.file.syntax.Name.Name }

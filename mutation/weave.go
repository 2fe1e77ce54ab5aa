package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	scheduler "github.com/shakedown/shakedown/internal/sched/build"
)

// mutantEnv holds the id of the mutant that the woven code is to be.
const mutantEnv = "SHAKEDOWN_MUTANT"

const selector = `package %s

import ("os"; "strconv")

var activeMutant, _ = strconv.Atoi(os.Getenv(%q))
`

// build compiles package judge with all the mutants in it, which are in the order
// of their source. A link takes longer than most searches, so there is only one.
func build(dir string, mutants []*mutant) (binary string, err error) {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, source := range weave(mutants) {
		woven := filepath.Join(dir, fmt.Sprint(len(overlay.Replace), ".go"))
		overlay.Replace[path] = woven
		if err := os.WriteFile(woven, []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	list, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "judge.test")
	if err := os.WriteFile(list, text, 0o600); err != nil {
		return "", err
	}
	scheduled, err := scheduler.Flag(context.Background(), "")
	if err != nil {
		return "", err
	}
	_, err = goCommand("test", "-c", scheduled, "-vet=off", "-overlay", list, "-o", binary, "./judge")
	return binary, err
}

// weave returns sources by their paths. The body of each function has become a
// switch, with a changed copy for each of its mutants and itself as the default.
func weave(mutants []*mutant) map[string]string {
	bodies := map[*file][]edit{}
	for len(mutants) > 0 {
		f, fn := mutants[0].file, mutants[0].fn
		n := slices.IndexFunc(mutants, func(m *mutant) bool { return m.fn != fn })
		if n < 0 {
			n = len(mutants)
		}
		var cases strings.Builder
		for _, m := range mutants[:n] {
			fmt.Fprintf(&cases, "case %d: %s\n", m.id, f.edited(fn.Body.Pos(), fn.Body.End(), m.edit))
		}
		with := fmt.Sprintf("{ switch activeMutant {\n%sdefault: %s\n} }", &cases, f.text(fn.Body))
		bodies[f], mutants = append(bodies[f], edit{node: fn.Body, with: with}), mutants[n:]
	}
	sources := map[string]string{}
	for f, edits := range bodies {
		sources[f.path] = f.edited(f.syntax.FileStart, f.syntax.FileEnd, edits...)
		sources[filepath.Join(filepath.Dir(f.path), "active_mutant.go")] = fmt.Sprintf(selector, f.syntax.Name, mutantEnv)
	}
	return sources
}

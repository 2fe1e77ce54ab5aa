package main

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
)

//go:embed left-out.txt
var leftOutText string

// A class says why a mutant is left out of a ratio. The package comment defines them.
type class string

const equivalent, beyond class = "equivalent", "beyond"

// leftOut returns the class of each mutant that text names. A line "class: reason"
// is followed by the names that it covers, each after a tab.
func leftOut(text string, mutants []*mutant) (map[string]class, error) {
	classes := map[string]class{}
	var current class
	var errs []error
	for i, line := range strings.Split(text, "\n") {
		complain := func(what string) { errs = append(errs, fmt.Errorf("left-out.txt:%d: %s: %s", i+1, what, line)) }
		name, indented := strings.CutPrefix(line, "\t")
		switch {
		case line == "" || line[0] == '#':
			current = ""
		case !indented:
			word, reason, _ := strings.Cut(line, ": ")
			current = class(word)
			if current != equivalent && current != beyond || reason == "" {
				complain("want equivalent or beyond, and a reason")
			}
		case current == "":
			complain("it has no reason")
		case classes[name] != "":
			complain("it is listed twice")
		case !slices.ContainsFunc(mutants, func(m *mutant) bool { return m.name == name }):
			complain("there is no such mutant")
		default:
			classes[name] = current
		}
	}
	return classes, errors.Join(errs...)
}

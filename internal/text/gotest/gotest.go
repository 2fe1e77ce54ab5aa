// Package gotest writes the arguments of a go test command line.
package gotest

import (
	"regexp"
	"strings"
)

// Only returns the -run pattern for this test and its subtests alone.
func Only(test string) string {
	levels := strings.Split(test, "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	return strings.Join(levels, "/")
}

var plainPath = regexp.MustCompile(`^\.[\w./-]*$`)

// Quote returns arg as one word of a shell. A plain relative path is left bare.
func Quote(arg string) string {
	if plainPath.MatchString(arg) {
		return arg
	}
	return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
}

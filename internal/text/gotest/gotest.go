// Package gotest reads and writes the arguments of a go test command line.
package gotest

import (
	"flag"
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

// Flag returns the value of one of this test binary's -test flags, or "" outside a test.
func Flag(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}

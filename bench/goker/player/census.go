package main

import (
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// A census maps the numbers of the kernel's goroutines to what they are doing, in the
// form that Go's patterns match: "first function(arguments) [state]".
type census map[string]string

var (
	header = regexp.MustCompile(`^goroutine (\d+) \[([\w. ]*\w)`)
	dump   = make([]byte, 1<<16)
)

// newcomers returns the goroutines that are not in c.
func (c census) newcomers() census {
	n := runtime.Stack(dump, true)
	for ; n == len(dump); n = runtime.Stack(dump, true) {
		dump = make([]byte, 2*n)
	}
	found := census{}
	for stack := range strings.SplitSeq(string(dump[:n]), "\n\n") {
		calls, _, created := strings.Cut(stack, "\ncreated by ")
		m, lines := header.FindStringSubmatch(calls), strings.Split(calls, "\n")
		if !created || m == nil || len(lines) < 3 || c[m[1]] != "" {
			continue
		}
		// Each call takes two lines, and the goroutine's first function comes last.
		found[m[1]] = strings.TrimPrefix(lines[len(lines)-2], "main.") + " [" + m[2] + "]"
	}
	return found
}

// take adds the newcomers to c, and returns what they are doing.
func (c census) take() []string {
	found := c.newcomers()
	maps.Copy(c, found)
	return found.sorted()
}

func (c census) sorted() []string { return slices.Sorted(maps.Values(c)) }

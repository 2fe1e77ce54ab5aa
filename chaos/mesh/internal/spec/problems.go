package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A problem is one mistake, at a line of a file, or at line 0 for the whole file.
type problem struct {
	file string
	line int
	text string
}

func (p problem) String() string {
	if p.line == 0 {
		return p.file + ": " + p.text
	}
	return fmt.Sprintf("%s:%d: %s", p.file, p.line, p.text)
}

// problems is the error of Load.
type problems []problem

const maxShown = 100

func (ps problems) Error() string {
	if len(ps) == 1 {
		return ps[0].String()
	}
	sorted := slices.SortedStableFunc(slices.Values(ps), func(a, b problem) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line))
	})
	lines := []string{fmt.Sprintf("the experiment has %d mistakes:", len(ps))}
	for _, p := range sorted[:min(len(ps), maxShown)] {
		lines = append(lines, p.String())
	}
	if len(ps) > maxShown {
		lines = append(lines, fmt.Sprintf("and %d more", len(ps)-maxShown))
	}
	return strings.Join(lines, "\n")
}

// suggest says what to write in place of a word that is none of the known ones.
func suggest(word string, known []string) string {
	if near := nearest(word, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "want one of " + strings.Join(known, ", ")
}

// nearest returns the known word of which this one may be a slip, or "".
func nearest(word string, known []string) string {
	best, least := "", min(len(word)/4+2, 4)
	for _, k := range known {
		if len(word) > len(k)+least {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(k)); d < least {
			best, least = k, d
		}
	}
	return best
}

// distance counts the bytes to add, drop or change to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

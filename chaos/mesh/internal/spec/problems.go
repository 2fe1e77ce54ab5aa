package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A problem is one mistake, at a line of a file.
type problem struct {
	file string
	line int
	text string
}

func (p problem) String() string {
	return fmt.Sprintf("%s:%d: %s", p.file, p.line, p.text)
}

// problems is the error of Load.
type problems []problem

const (
	maxShown = 100
	// longestWord bounds the work of a suggestion.
	longestWord = 64
)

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
		if len(word) > len(k)+least || len(k) > longestWord {
			continue
		}
		if d := distance(strings.ToLower(word), strings.ToLower(k)); d < least {
			best, least = k, d
		}
	}
	return best
}

// distance counts the bytes to add, drop, change or swap to turn a into b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				d[i][j] = 1 + min(d[i-2][j-2], d[i-1][j], d[i][j-1])
			default:
				d[i][j] = 1 + min(d[i-1][j-1], d[i-1][j], d[i][j-1])
			}
		}
	}
	return d[len(a)][len(b)]
}

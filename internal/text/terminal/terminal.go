// Package terminal colours text, and keeps users' text from acting on a terminal.
package terminal

import (
	"strconv"
	"strings"
	"unicode"
)

// A Style is the parameter of an ANSI escape sequence.
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Paint returns text in this style if color is set, and otherwise as it is.
func (s Style) Paint(text string, color bool) string {
	if !color {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Text returns s with control characters escaped, but for newlines and tabs.
func Text(s string) string { return escape(s, "\n\t") }

// Line returns s with all control characters escaped.
func Line(s string) string { return escape(s, "") }

func escape(s, keep string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

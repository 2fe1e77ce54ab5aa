package worker

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/internal/play"
)

// An adapter belongs to its test, but runs in a worker. This file notices that it has
// failed or skipped the test there, and collects what it has logged.

// testState returns a function that says what has become of t since this call: the
// message of a [play.TestEnded], or "". With parents it watches those too, as an adapter
// may have been given any of them. Package testing has no method for that.
func testState(t *testing.T, parents bool) func() string {
	failed, skipped := []func() bool{t.Failed}, []func() bool{t.Skipped}
	for c := reflect.ValueOf(t).Elem().FieldByName("parent"); parents && c.IsValid() && !c.IsNil(); c = c.Elem().FieldByName("parent") {
		if f, s := c.Elem().FieldByName("failed"), c.Elem().FieldByName("skipped"); f.Kind() == reflect.Bool && s.Kind() == reflect.Bool {
			failed, skipped = append(failed, f.Bool), append(skipped, s.Bool)
		}
	}
	isSet := func(flag func() bool) bool { return flag() }
	failed, skipped = slices.DeleteFunc(failed, isSet), slices.DeleteFunc(skipped, isSet)
	return func() string {
		switch {
		case slices.ContainsFunc(failed, isSet):
			return play.TestFailed
		case slices.ContainsFunc(skipped, isSet):
			return play.TestSkipped
		}
		return ""
	}
}

// logged returns what a verbose test has printed, each line once.
func logged(output string) string {
	const most = 60
	var lines []string
	for line := range strings.Lines(output) {
		line = strings.TrimPrefix(strings.TrimRight(line, "\n"), "    ")
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "=== ") && !strings.HasPrefix(line, earlyMarker) && !slices.Contains(lines, line) {
			lines = append(lines[max(0, len(lines)-most):], line)
		}
	}
	return strings.Join(lines, "\n")
}

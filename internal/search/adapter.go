package search

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/internal/play"
)

// An adapter belongs to its test, but runs in a worker. This file carries what it does to
// the test there back to the real one: failing it, skipping it, and reading its inputs.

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

// endTest ends the search, as the adapter has failed or skipped the test.
func (s *search) endTest(c *failure) {
	if c.once = s.worker == nil; !c.once {
		original := *c
		if c.shrink(); !c.confirm() {
			*c = original
		}
	}
	s.ending = c.finding.Message
	text := "with " + c.scenario.String()
	if c.finding.Stacks != "" {
		text = c.finding.Stacks + "\n" + text
	}
	if s.ending == play.TestSkipped {
		s.doubt, s.baseless = "its adapter skipped the test:\n"+text, true
	} else {
		s.fail(errors.New("its adapter failed the test:\n" + text))
	}
}

// followAdapter stops t if the adapter has stopped the worker's.
func (s *search) followAdapter(t testing.TB) {
	t.Helper()
	switch s.ending {
	case play.TestSkipped:
		t.Skipf("shakedown: %s: %s", s.plan.Name, s.doubt)
	case play.TestStopped:
		t.FailNow()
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

// inputsFlag has a worker list the files and variables that it reads, if Go's test
// cache wants to know those of this process.
func inputsFlag(path string) string {
	if testFlag("testlogfile") == "" {
		path = ""
	}
	return fmt.Sprint("-test.testlogfile=", path)
}

// readInputs reads here what a worker has listed, so that the cache sees it.
func readInputs(path string) {
	list, _ := os.ReadFile(path) // there is none if the cache does not care
	dir, seen := startDir, map[string]bool{}
	for line := range strings.Lines(string(list)) {
		op, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if op != "getenv" && !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		switch {
		case op == "chdir":
			dir = name
		case seen[op+name]:
		case op == "getenv":
			_ = os.Getenv(name)
		case op == "stat", op == "open":
			// To open a pipe could block.
			if info, err := os.Stat(name); op == "open" && (err != nil || info.Mode().IsRegular() || info.IsDir()) {
				f, _ := os.Open(name)
				_ = f.Close()
			}
		}
		seen[op+name] = true
	}
}

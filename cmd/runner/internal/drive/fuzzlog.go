package drive

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A fuzzLog follows the output of a fuzz test, which is the only account that Go
// gives of it. It is safe to ask for the facts while the test runs.
type fuzzLog struct {
	test string

	mu      sync.Mutex
	pending []byte // the last line, until it ends
	seen    fuzzFacts
}

type fuzzFacts struct {
	// executed counts the inputs that the fuzzer has run, known ones included.
	executed int64
	// A plain run with -test.v names its inputs: seeds, and files of testdata/fuzz.
	started, skipped int64
	last, failed     string
	// ending is PASS, FAIL or SKIP, or empty if the process died first.
	ending string
	// deadline says that Go took the end of -fuzztime for an error, as it may.
	deadline bool
}

var (
	statusLine = regexp.MustCompile(`fuzz: elapsed: \S+ (?:execs|gathering baseline coverage|testing seed corpus): (\d+)`)
	testLine   = regexp.MustCompile(`(?:===|---) (RUN|PASS|FAIL|SKIP):? +(\S+)`)
	seedLine   = regexp.MustCompile(`^failure while testing seed corpus entry: [^/]+/(.+)`)
)

func (l *fuzzLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for piece := range bytes.Lines(p) {
		l.pending = append(l.pending, piece...)
		l.pending = l.pending[max(len(l.pending)-excerptBytes, 0):]
		if bytes.HasSuffix(piece, []byte("\n")) {
			l.seen.read(l.test, strings.TrimSpace(string(l.pending)))
			l.pending = l.pending[:0]
		}
	}
	return len(p), nil
}

func (l *fuzzLog) facts() fuzzFacts {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.seen
}

func (f *fuzzFacts) read(test, line string) {
	if m := statusLine.FindStringSubmatch(line); m != nil {
		f.executed, _ = strconv.ParseInt(m[1], 10, 64)
	} else if m := seedLine.FindStringSubmatch(line); m != nil {
		f.failed = m[1]
	} else if m := testLine.FindStringSubmatch(line); m != nil {
		f.event(test, m[1], m[2])
	} else if line == "context deadline exceeded" { // a test's own message starts with its file
		f.deadline = true
	}
}

func (f *fuzzFacts) event(test, what, name string) {
	input, ok := strings.CutPrefix(name, test+"/")
	switch {
	case name == test && what != "RUN":
		f.ending = what
	case !ok || strings.Contains(input, "/"): // another test, or a subtest of an input
	case what == "RUN":
		f.started, f.last = f.started+1, input
	case what == "SKIP":
		f.skipped++
	case what == "FAIL":
		f.failed = cmp.Or(f.failed, input)
	}
}

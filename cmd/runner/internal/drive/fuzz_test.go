package drive

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestWorkersFillTheCores(t *testing.T) {
	for cores := 1; cores <= 8; cores++ {
		for jobs := 1; jobs <= 10; jobs++ {
			for fuzzJobs := 1; fuzzJobs <= jobs; fuzzJobs++ {
				used := jobs - fuzzJobs
				for n := range fuzzJobs {
					used += workers(n, fuzzJobs, jobs, cores)
				}
				if used != max(cores, jobs) {
					t.Errorf("%d jobs, %d of them fuzzed, on %d cores have %d workers", jobs, fuzzJobs, cores, used)
				}
			}
		}
	}
}

func TestFuzzLog(t *testing.T) {
	for output, want := range map[string]fuzzFacts{
		"fuzz: elapsed: 3s, execs: 120 (40/sec)\n--- FAIL: FuzzA (3.01s)\n    context deadline exceeded\n": {executed: 120, ending: "FAIL", deadline: true},

		"--- FAIL: FuzzA (0.01s)\n    a_test.go:9: context deadline exceeded\n": {ending: "FAIL"},
		"fuzz: elapsed: 0s, gathering baseline coverage: 3/40 completed\r\n":    {executed: 3},
		"failure while testing seed corpus entry: FuzzA/seed#2\n":               {failed: "seed#2"},
		"=== RUN   FuzzA/x\nunfinished=== RUN   FuzzA/y\n=== RUN   FuzzA/y/z\n": {started: 2, last: "y"},
		"--- PASS: FuzzA (0s)\n    --- SKIP: FuzzA/x (0s)\n--- FAIL: FuzzAB\n":  {ending: "PASS", skipped: 1},
	} {
		log := &fuzzLog{test: "FuzzA"}
		for _, b := range []byte(output) { // a pipe may split it anywhere
			if _, err := log.Write([]byte{b}); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(want, log.facts(), cmp.AllowUnexported(want)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", output, diff)
		}
	}
}

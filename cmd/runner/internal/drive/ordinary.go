package drive

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/gotest"
	"github.com/shakedown/shakedown/report"
)

const (
	// inputLimit is what Go's fuzzer allows one input.
	inputLimit = 10 * time.Second
	// seedsLimit is the least that the seeds of one test are allowed together.
	seedsLimit = time.Minute
	// A failing input is replayed so many times, or for so long.
	replays, replayTime = 5, 2 * time.Second
)

// An ordinary trial is a fuzz test that knows nothing of Shakedown. It has one
// invariant, which is judged from its output and from the files that Go saves.
type ordinary struct {
	job
	fuzzing
	driver *driver
	began  time.Time
	log    atomic.Pointer[fuzzLog]
}

// run starts with a plain run of the seeds. The fuzzer runs them too, but it does
// not say which were skipped, and passes if its time ends while one hangs.
func (o *ordinary) run(ctx context.Context) *report.Report {
	inv, err := o.driver.invocation(o.bin, o.target.Test, max(o.time, o.time+grace))
	if err != nil {
		return unrunnable(o.target, err)
	}
	log := &fuzzLog{test: inv.test}
	inv.log = log
	inv.args = append(inv.args, "-test.v", "-test.failfast", "-test.timeout="+max(seedsLimit, o.time).String())
	err = inv.run(ctx)
	seeds := log.facts()
	switch {
	case err != nil && seeds.failed != "":
		return o.violated(ctx, seeds.failed, seeds.started, err, time.Since(o.began))
	case err != nil && seeds.ending == "" && seeds.last != "":
		// The process died, perhaps of something else than the input that was running.
		if r := o.violated(ctx, seeds.last, seeds.started, err, time.Since(o.began)); r.Results[0].Violation.Reproduced > 0 {
			return r
		}
		return unrunnable(o.target, err)
	case err != nil:
		return unrunnable(o.target, err)
	case seeds.ending != "PASS":
		return o.report(contract.NotExercised, 0, "the test was skipped")
	}
	return o.explore(ctx, inv, seeds)
}

func (o *ordinary) explore(ctx context.Context, inv *invocation, seeds fuzzFacts) *report.Report {
	before, f, setUp := o.inputs(), o.fuzzing, time.Since(o.began)
	f.time -= setUp
	// By default a worker may spend a minute on minimising each new input.
	log := inv.fuzz(f, "-test.v", "-test.fuzzminimizetime="+min(max(f.time, minFuzzTime)/50, 5*time.Second).String())
	o.log.Store(log)
	err := inv.run(ctx)
	facts := log.facts()
	// Go does not announce a file that it was still minimising when time ran out.
	saved := slices.DeleteFunc(o.inputs(), func(name string) bool { return slices.Contains(before, name) })
	switch {
	case err != nil && len(saved) > 0:
		return o.violated(ctx, saved[0], facts.executed, err, setUp)
	case err != nil && facts.failed != "":
		return o.violated(ctx, facts.failed, facts.executed, err, setUp)
	case err != nil && !facts.deadline:
		return unrunnable(o.target, err)
	case facts.executed == 0:
		return o.report(contract.NotExercised, 0, "the fuzzer ran no input")
	case seeds.started > 0 && seeds.skipped == seeds.started:
		return o.report(contract.Inconclusive, facts.executed, "every seed was skipped, and so may every other input have been: add a seed that is not")
	}
	r := o.report(contract.Held, facts.executed, "")
	if seeds.skipped == 0 { // or else it is not known which of them passed
		for _, name := range before {
			if values, err := o.values(name); err == nil {
				r.Results[0].Passed = append(r.Results[0].Passed, (&report.Violation{Input: values}).Fingerprint())
			}
		}
	}
	return r
}

func (o *ordinary) soFar() *report.Report {
	r := &report.Report{Partial: true, Targets: []report.Target{o.target}}
	if log := o.log.Load(); log != nil {
		r.Targets[0].Scenarios = log.facts().executed
	}
	return r
}

func (o *ordinary) report(verdict contract.Verdict, executed int64, reason string) *report.Report {
	t := o.target
	t.Scenarios, t.Elapsed = executed, time.Since(o.began)
	return &report.Report{Targets: []report.Target{t}, Results: []report.Result{{
		Target: t.Name, Package: t.Package, Test: t.Test,
		Invariant: "fuzz.no-failure", Guarantee: "No input makes the fuzz test fail, crash or hang.",
		Verdict: verdict, Checks: executed, Reason: reason,
	}}}
}

// dir is where Go saves the inputs that fail.
func (o *ordinary) dir() string { return filepath.Join(o.bin.Dir, "testdata", "fuzz", o.target.Test) }

func (o *ordinary) inputs() []string {
	entries, _ := os.ReadDir(o.dir()) // the test fails if Go cannot read it
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// values returns the text of a saved input.
func (o *ordinary) values(input string) (string, error) {
	text, err := os.ReadFile(filepath.Join(o.dir(), input))
	var values excerpt
	_, lines, _ := strings.Cut(string(text), "\n") // the first names the format
	_, _ = values.Write([]byte(strings.ReplaceAll(lines, "\r", "")))
	return values.String(), err
}

// violated reports the failure of the named input. It replays that input, for a
// replay rate and because the fuzzer discards the output of a worker that dies.
func (o *ordinary) violated(ctx context.Context, input string, executed int64, failure error, setUp time.Duration) *report.Report {
	r := o.report(contract.Violated, max(executed, 1), "")
	test, began := o.target.Test+"/"+input, time.Now()
	command := slices.Concat([]string{"go test"}, o.driver.buildFlags, []string{"-run", gotest.Quote(gotest.Only(test)), o.bin.ImportPath})
	v := &report.Violation{Command: strings.Join(command, " "), FoundAfter: began.Sub(o.began)}
	for ; v.Replays < replays && time.Since(began) < replayTime; v.Replays++ {
		inv, err := o.driver.invocation(o.bin, test, grace)
		if err != nil {
			break
		}
		inv.args = append(inv.args, "-test.timeout="+(inputLimit+setUp).Round(time.Second).String())
		if err := inv.run(ctx); err != nil {
			v.Reproduced, failure = v.Reproduced+1, err
		}
	}
	v.Message, v.Stacks = explain(failure.Error())
	v.ShrunkIn = time.Since(began)
	if values, err := o.values(input); err == nil {
		r.Results[0].Scenario, v.Input = fromWorkingDir(o.bin.Dir, filepath.Join(o.dir(), input)), values
	} else {
		v.Input = input
	}
	r.Results[0].Violation = v
	return r
}

var (
	// chatter matches the lines that say nothing of why a test failed.
	chatter = regexp.MustCompile(`^(the test failed \(|fuzz: |=== |--- |FAIL$|Failing input written|To re-run:|go test -run=|$)`)
	stack   = regexp.MustCompile(`^goroutine \d+ .*:$`)
)

// explain splits the output of a failed test into its message and its stacks.
func explain(output string) (message, stacks string) {
	lines := strings.Split(output, "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return stack.MatchString(strings.TrimSpace(line)) }); i >= 0 {
		lines, stacks = lines[:i], strings.Join(lines[i:], "\n")
	}
	var said []string
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if !chatter.MatchString(line) {
			said = append(said, line)
		}
	}
	if len(said) == 0 {
		said = []string{strings.TrimSuffix(lines[0], ":") + " with no message"}
	}
	return strings.Join(said, "\n"), stacks
}

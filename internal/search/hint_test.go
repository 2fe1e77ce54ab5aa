package search_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/internal/search"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

// A lenient is a toy target with things to declare. Its judge sees each poke.
type lenient struct {
	A, B, C bool
	// Policy is from 0 to 3. Deep is offered only with policy 3, and C is invalid with 1.
	Policy int
	Deep   bool
	// Level is raised by one line at a time.
	Level int
	judge func(l lenient, r contract.Run, pokes int)
}

func (l lenient) Spec() (*contract.Spec, error) {
	if l.C && l.Policy == 1 {
		return nil, errors.New("C does not go with policy 1")
	}
	spec := toy(func(r contract.Run, n int) {
		r.Pass(first)
		r.Pass(second)
		l.judge(l, r, n)
	})
	spec.Declarations = l.declarations
	return spec, nil
}

func (l lenient) declarations() (all []contract.Declaration) {
	offer := func(open bool, line string, set func(*lenient)) {
		if open {
			all = append(all, contract.Declare(l, line, "It gives up "+line[:1]+".", set))
		}
	}
	offer(!l.A, "A: true,", func(l *lenient) { l.A = true })
	offer(!l.B, "B: true,", func(l *lenient) { l.B = true })
	offer(!l.C, "C: true,", func(l *lenient) { l.C = true })
	for n := 1; n <= 3; n++ {
		offer(l.Policy != n, fmt.Sprintf("Policy: %d,", n), func(l *lenient) { l.Policy = n })
	}
	offer(l.Policy == 3 && !l.Deep, "Deep: true,", func(l *lenient) { l.Deep = true })
	offer(l.Level < 3, fmt.Sprintf("Level: %d,", l.Level+1), func(l *lenient) { l.Level++ })
	return all
}

// A hinted is a hint, in short.
type hinted struct{ Lines, Removes, Stays []string }

func hintIn(r *report.Report) (got hinted) {
	h := r.Targets[0].Hint
	if h == nil {
		return got
	}
	for _, d := range h.Lines {
		got.Lines = append(got.Lines, d.Line)
	}
	return hinted{got.Lines, h.Removes, h.Stays}
}

func pasted(t *testing.T, l lenient, lines []string) lenient {
	t.Helper()
	for _, line := range lines {
		if _, err := fmt.Sscanf(line, "Level: %d,", &l.Level); err == nil {
			continue
		}
		all := l.declarations()
		i := slices.IndexFunc(all, func(d contract.Declaration) bool { return d.Line == line })
		if i < 0 {
			t.Fatalf("%q cannot be declared", line)
		}
		l = all[i].Target.(lenient)
	}
	return l
}

func failIf(r contract.Run, inv *contract.Invariant, broken bool) {
	r.Check(inv, !broken, "it is broken")
}

var (
	onlyFirst  = []string{"toy.first"}
	onlySecond = []string{"toy.second"}
	bothOfThem = []string{"toy.first", "toy.second"}
)

var hintCases = map[string]struct {
	judge func(l lenient, r contract.Run, pokes int)
	want  hinted
}{
	"one line": {
		func(l lenient, r contract.Run, n int) { failIf(r, first, n == 2 && !l.B) },
		hinted{[]string{"B: true,"}, onlyFirst, nil},
	},
	"the line that gives up least": {
		func(l lenient, r contract.Run, n int) { failIf(r, first, n == 2 && !l.B && !l.C && l.Policy == 0) },
		hinted{[]string{"B: true,"}, onlyFirst, nil},
	},
	"one line rather than two": {
		func(l lenient, r contract.Run, n int) {
			failIf(r, first, n == 2 && size.In(r.Config()) == 1 && !l.A && !l.C)
			failIf(r, second, n == 2 && size.In(r.Config()) > 1 && !l.B && !l.C)
		},
		hinted{[]string{"C: true,"}, bothOfThem, nil},
	},
	"three lines that do nothing apart": {
		func(l lenient, r contract.Run, n int) { failIf(r, first, n == 2 && (!l.A || !l.C || l.Policy != 2)) },
		hinted{[]string{"A: true,", "C: true,", "Policy: 2,"}, onlyFirst, nil},
	},
	"a line that only another offers": {
		func(l lenient, r contract.Run, n int) { failIf(r, first, n == 2 && !l.Deep) },
		hinted{[]string{"Policy: 3,", "Deep: true,"}, onlyFirst, nil},
	},
	"a value that only another leads to": {
		func(l lenient, r contract.Run, n int) { failIf(r, first, n == 2 && l.Level < 2) },
		hinted{[]string{"Level: 2,"}, onlyFirst, nil},
	},
	"a setting that it ignores": {
		func(l lenient, r contract.Run, _ int) {
			if l.A && size.In(r.Config()) > 1 {
				r.Refuse(errors.New("it has no size"))
				return
			}
			failIf(r, first, size.In(r.Config()) > 1)
		},
		hinted{[]string{"A: true,"}, onlyFirst, nil},
	},
	"two lines that keep a setting rather than one that refuses it": {
		func(l lenient, r contract.Run, _ int) {
			if l.A && size.In(r.Config()) > 1 {
				r.Refuse(errors.New("it has no size"))
				return
			}
			failIf(r, first, size.In(r.Config()) > 1 && (!l.B || !l.C))
		},
		hinted{[]string{"B: true,", "C: true,"}, onlyFirst, nil},
	},
	"a line that first makes it worse": {
		func(l lenient, r contract.Run, n int) {
			failIf(r, first, n == 2 && (l.Policy != 2 || !l.A))
			failIf(r, second, n == 1 && (l.Policy == 2) != l.A)
		},
		hinted{[]string{"A: true,", "Policy: 2,"}, onlyFirst, nil},
	},
	"the first line passes the replay and not a search": {
		func(l lenient, r contract.Run, n int) { failIf(r, first, !l.C && (n == 2 && !l.A || n == 9)) },
		hinted{[]string{"C: true,"}, onlyFirst, nil},
	},
	"the first policy trades one alarm for another": {
		func(l lenient, r contract.Run, n int) {
			failIf(r, first, n == 2 && size.In(r.Config()) == 1 && l.Policy == 0)
			failIf(r, second, n == 9 && size.In(r.Config()) > 1 && l.Policy == 1)
		},
		hinted{[]string{"Policy: 2,"}, onlyFirst, nil},
	},
	"every policy trades one alarm for another": {
		func(l lenient, r contract.Run, n int) {
			failIf(r, first, n == 2 && size.In(r.Config()) == 1 && l.Policy == 0)
			failIf(r, second, n == 9 && size.In(r.Config()) > 1 && l.Policy != 0)
		},
		hinted{},
	},
	"one behaviour hides another": {
		func(l lenient, r contract.Run, n int) {
			if n == 2 && !l.A {
				failIf(r, first, true)
				r.Stop()
			}
			failIf(r, second, n == 5 && !l.B)
		},
		hinted{[]string{"A: true,", "B: true,"}, bothOfThem, nil},
	},
	"a behaviour hides a bug": {
		func(l lenient, r contract.Run, n int) {
			if n == 2 && !l.A {
				failIf(r, first, true)
				r.Stop()
			}
			failIf(r, second, n == 5)
		},
		hinted{[]string{"A: true,"}, onlyFirst, onlySecond},
	},
	"a bug shows in every scenario of a behaviour": {
		func(l lenient, r contract.Run, n int) {
			failIf(r, second, n == 1)
			failIf(r, first, n == 4 && !l.A)
		},
		hinted{[]string{"A: true,"}, onlyFirst, onlySecond},
	},
	"a crash that is the caller's error": {
		func(l lenient, _ contract.Run, n int) {
			if n == 2 && !l.B {
				panic("poked twice")
			}
		},
		hinted{[]string{"B: true,"}, []string{"toy.no-crash"}, nil},
	},
	"a bug": {func(_ lenient, r contract.Run, n int) { failIf(r, first, n == 2) }, hinted{}},
	"a bug that lines only put off": {
		func(l lenient, r contract.Run, n int) { failIf(r, first, n == 2+l.Policy) },
		hinted{},
	},
	"a bug of which a line hides one side": {
		func(l lenient, r contract.Run, n int) {
			failIf(r, first, n == 2 && !l.A)
			failIf(r, second, n == 2)
		},
		hinted{},
	},
	"a bug that a line only renames": {
		func(l lenient, r contract.Run, n int) {
			small := size.In(r.Config()) == 1
			failIf(r, first, n == 2 && small && !l.A)
			failIf(r, second, n == 2 && (!small || l.A))
		},
		hinted{},
	},
	"a line refuses the shrunk scenario": {
		func(l lenient, r contract.Run, n int) {
			if l.A && size.In(r.Config()) == 1 {
				r.Refuse(errors.New("too small"))
				return
			}
			failIf(r, first, n == 2)
		},
		hinted{},
	},
	"a line moves a race to other schedules": {
		func(l lenient, r contract.Run, n int) {
			if n > 1 {
				return
			}
			var count atomic.Int64
			for range 2 {
				r.Go(func() {
					if l.A {
						count.Store(count.Add(1))
					} else {
						count.Store(count.Load() + 1)
					}
				})
			}
			r.Settle()
			failIf(r, first, count.Load() != 2)
		},
		hinted{},
	},
}

func TestHints(t *testing.T) {
	for name, c := range hintCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := lenient{judge: c.judge}
			r := props.Search(t, target, props.Effort(0.01))
			if len(r.With(contract.Violated)) == 0 {
				t.Fatal("nothing is violated")
			}
			if diff := cmp.Diff(c.want, hintIn(r), cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("hint (-want +got):\n%s", diff)
			}
			if c.want.Lines == nil {
				return
			}
			var left []string
			for _, result := range props.Search(t, pasted(t, target, c.want.Lines), props.Effort(0.01)).With(contract.Violated) {
				left = append(left, result.Invariant)
			}
			if !slices.Equal(left, c.want.Stays) {
				t.Errorf("with the lines pasted %v are violated, and the hint says %v", left, c.want.Stays)
			}
		})
	}
}

func TestAReplaySpendsNoTimeOnAHint(t *testing.T) {
	c := hintCases["the first line passes the replay and not a search"]
	twice := corpus.Encode(contract.Scenario{Steps: []contract.Step{contract.Repeat(2, opPoke.With())}})
	for name, opt := range map[string]props.Option{"worker": props.Seed(2), "in process": props.InProcess()} {
		t.Run(name, func(t *testing.T) {
			if r := props.Replay(t, lenient{judge: c.judge}, twice, opt); len(r.Bugs()) == 0 || r.Targets[0].Hint != nil {
				t.Errorf("got %v and the hint %v, want a violation alone", r.Bugs(), r.Targets[0].Hint)
			}
		})
	}
}

func TestASearchUntilAnInvariantLooksForNoHint(t *testing.T) {
	r := props.Search(t, lenient{judge: hintCases["one line"].judge}, props.Until("toy.first"))
	if r.Result("toy.first").Verdict != contract.Violated || r.Targets[0].Hint != nil {
		t.Errorf("got %v and the hint %v, want a violation and no hint", r.Result("toy.first"), r.Targets[0].Hint)
	}
}

const corpusEnv = "HINT_CORPUS"

func FuzzHintedChild(f *testing.F) {
	if os.Getenv(childEnv) != "hint" {
		f.Skip("it fails on purpose, for TestAFailingTestPrintsItsHintOnce")
	}
	fuzz.Check(f, lenient{judge: hintCases["a behaviour hides a bug"].judge})
}

func TestAFailingTestPrintsItsHintOnce(t *testing.T) {
	run := func(dir, pattern string) {
		cmd := exec.CommandContext(t.Context(), search.ScheduledSelf(), "-test.run="+pattern)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), childEnv+"=hint", corpusEnv+"=saved", settings.Out+"="+dir, settings.Budget+"=100ms")
		out, err := cmd.CombinedOutput()
		before, hint, _ := strings.Cut(string(out), "hint: ")
		if err == nil || !strings.Contains(before, "violated: toy.first") || strings.Contains(hint, "hint: ") || strings.Contains(hint, "violated: ") {
			t.Errorf("%s ended with %v, want it to fail, with one hint after the violations:\n%s", pattern, err, out)
		}
		for _, want := range []string{"A: true, // It gives up A.\n", "removes  toy.first\n", "leaves   toy.second "} {
			if !strings.Contains(hint, want) {
				t.Errorf("the hint of %s lacks %q:\n%s", pattern, want, out)
			}
		}
	}
	dir := t.TempDir()
	run(dir, "^TestChild$")
	run(t.TempDir(), "^FuzzHintedChild$")
	paths, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	if r, err := report.Load(strings.Join(paths, "")); err != nil || r.Targets[0].Hint == nil {
		t.Errorf("got %+v and error %v, want the hint in the command's report", r, err)
	}
}

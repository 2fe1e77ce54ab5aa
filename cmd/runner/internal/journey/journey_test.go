package journey

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/cmd/runner/internal/scaffold"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func TestOneTargetAddsLittleToALibrary(t *testing.T) {
	const most = 30
	u := newUser(t)
	u.write("mine.go", "package mine\n")
	u.run(0, "go", "mod", "edit", "-go=1.26")
	u.sees(u.run(0, "runner", "init", "pool"), "wrote shakedown_pool_test.go", checkout(t))
	u.sees(u.read("shakedown_pool_test.go"), "props.Check", "fuzz.Check")
	u.run(0, "go", "mod", "tidy")
	sums := u.read("go.sum")
	lines := strings.Count(sums, "\n") + 2 // a checkout has no checksums, and a release has two
	t.Logf("go.sum has %d lines", lines)
	if lines > most {
		t.Errorf("want at most %d:\n%s", most, sums)
	}
	u.sees(u.read("go.mod"), "\ngo 1.26\n")
	u.sees(u.run(0, "go", "test", "-v"), "held: pool.within-size")
}

func TestFirstBugAfterGoInstall(t *testing.T) {
	u := newcomer(t)
	version := u.installFromGit()
	u.sees(u.run(0, "runner", "version"), version)
	u.sees(u.run(0, "runner", "init", "pool"), "requires Shakedown "+version)
	u.findAndFix()
}

// findAndFix checks the pool, breaks it, reads the report, replays, and mends it.
func (u *user) findAndFix() {
	const adapter, line = "shakedown_pool_test.go", "<-p.slots // delete this line to see a violation"
	u.run(0, "runner", "check", "--seed", "1")

	sound := u.read(adapter)
	u.edit(adapter, line, "")
	out := u.run(1, "runner", "check", "--seed", "1", "--only", "props", "--out", "broken")
	found := u.violation("broken")
	u.sees(out, "violated: "+found.Invariant)
	for _, form := range []string{"report.html", "report.md", "junit.xml"} {
		u.sees(u.read("broken/"+form), found.Invariant)
	}
	u.sees(u.run(1, "runner", "replay", found.Scenario), found.Invariant)

	u.write(adapter, sound)
	u.run(0, "runner", "replay", found.Scenario)
	out = u.run(0, "runner", "check", "--seed", "1", "--only", "props", "--baseline", "broken/report.json")
	if !regexp.MustCompile(`(?m)^\s*fixed\b.*` + regexp.QuoteMeta(found.Invariant)).MatchString(out) {
		u.Errorf("%s is not listed as fixed:\n%s", found.Invariant, out)
	}
}

func (u *user) report(dir string) *report.Report {
	u.Helper()
	r, err := report.Load(u.dir + "/" + dir + "/report.json")
	check(u.T, err)
	return r
}

func (u *user) violation(dir string) report.Result {
	u.Helper()
	results := u.report(dir).Results
	i := slices.IndexFunc(results, func(r report.Result) bool { return r.Verdict == contract.Violated })
	if i < 0 {
		u.Fatalf("%s has no violation", dir)
	}
	return results[i]
}

// The adapters share a package, so their names must not collide.
func TestEveryAdapterPasses(t *testing.T) {
	u := newUser(t)
	u.write("main.go", "package main\n\nfunc main() {}\n")
	kinds := slices.DeleteFunc(slices.Clone(scaffold.Kinds), func(kind string) bool { return kind == scaffold.Operator }) // it has no stand-in
	for _, kind := range kinds {
		u.run(0, "runner", "init", kind)
	}
	u.edit("shakedown_service_test.go", "\t\tns, err :=", "\t\tfault.Point(r.Context(), \"greet\")\n\t\tns, err :=")
	u.edit("shakedown_service_test.go", "import (", "import (\n\t\"example.com/mine/internal/fault\"")
	u.run(0, "runner", "check", "--seed", "1", "--only", "props,chaos")

	targets := u.report("shakedown-out").Targets
	if want := len(kinds) - 1; len(targets) != want {
		t.Errorf("%d targets ran, want %d", len(targets), want)
	}
	fired := func(f report.Fault) bool { return f.Name == "panic-at-point" && f.Fired > 0 }
	if !slices.ContainsFunc(targets, func(t report.Target) bool { return slices.ContainsFunc(t.Faults, fired) }) {
		t.Error("the fault point never fired")
	}
}

const oldTime = "v0.0.0-20210220033141-f8bda1e9f3ba"

// throttle keeps its rate in a float32, as client-go does. The drift needs that.
const throttle = `package throttle

import "golang.org/x/time/rate"

func New(perSecond float32, burst int) *rate.Limiter { return rate.NewLimiter(rate.Limit(perSecond), burst) }
`

func TestOldTimeIsToldOfItsDrift(t *testing.T) {
	u := newUser(t)
	u.write("internal/throttle/throttle.go", throttle)
	u.run(0, "go", "get", "golang.org/x/time@"+oldTime)
	before := u.read("go.mod") + u.read("go.sum")

	u.sees(u.run(0, "runner", "init", "limiter"), "would raise\n  golang.org/x/time from "+oldTime, "kept golang.org/x/time at your "+oldTime)
	const adapter = "shakedown/shakedown_limiter_test.go"
	u.edit(adapter, "import (", "import (\n\t\"example.com/mine/internal/throttle\"")
	u.edit(adapter, "l := &standInLimiter{", "l := throttle.New(float32(c.Rate), c.Burst) // ")
	u.edit(adapter, "l.allowN", "l.AllowN")
	u.edit(adapter, "// Configs:", "Configs:")
	u.sees(u.run(1, "runner", "check", "--seed", "1", "--only", "props"), "violated: limiter.no-drift")
	if after := u.read("go.mod") + u.read("go.sum"); after != before {
		t.Errorf("the product's go.mod and go.sum changed from:\n%s\nto:\n%s", before, after)
	}

	// Without the replace, the same adapter passes, and only a warning tells why.
	u.in(u.dir+"/shakedown").run(0, "go", "mod", "edit", "-dropreplace=golang.org/x/time")
	u.in(u.dir+"/shakedown").run(0, "go", "get", "-t", ".")
	u.sees(u.run(0, "runner", "check", "--seed", "1", "--only", "props"), "warning", oldTime)

	u.sees(u.run(0, "runner", "init", "limiter", "--in-place"), "warning: raised golang.org/x/time from "+oldTime, "--isolated")
}

// oldestClientGo is the version that docs/getting-started.md names.
const oldestClientGo = "v0.34.1"

func TestOldestClientGo(t *testing.T) {
	if os.Getenv("SHAKEDOWN_OLDEST") != "1" {
		t.Skip("set SHAKEDOWN_OLDEST=1 to compile a second client-go, which takes minutes")
	}
	u := newUser(t)
	u.write("main.go", "package main\n\nimport _ \"k8s.io/client-go/kubernetes\"\n\nfunc main() {}\n")
	u.run(0, "go", "get", "k8s.io/client-go@"+oldestClientGo)
	u.run(0, "go", "mod", "tidy")
	u.sees(u.run(0, "runner", "init", "service"), "kept k8s.io/client-go at your "+oldestClientGo)
	u.sees(u.run(0, "runner", "check", "--seed", "1"), "service.recovers")
}

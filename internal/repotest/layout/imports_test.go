package layout

import (
	"slices"
	"strings"
	"testing"
)

// A rule keeps some packages from importing others. Each name stands for a
// package and all below it, and ours are written without the module's path.
type rule struct {
	why               string
	in, exceptIn      []string // with no in, it applies to all
	banned, permitted []string
	// direct limits the rule to a package's own import statements.
	direct bool
}

var rules = []rule{
	{
		why: "a pool's author must not compile Kubernetes, nor have the library under test upgraded",
		in:  []string{"contract", "props", "fuzz", "corpus", "report"},
		banned: []string{
			"k8s.io", "sigs.k8s.io", "github.com/chaos-mesh", "golang.org/x/time", "golang.org/x/sync", "impl",
		},
	},
	{
		why:      "only chaos/mesh and the command pull in Chaos Mesh",
		exceptIn: []string{"chaos/mesh", "cmd"},
		banned:   []string{"github.com/chaos-mesh"},
	},
	{
		why:       "the reference systems know nothing of the checkers",
		in:        []string{"impl"},
		banned:    []string{"contract", "props", "fuzz", "chaos", "corpus", "report", "internal"},
		permitted: []string{"chaos/fault", "internal/reference/fission"},
	},
	{
		why:    "production code imports fault points, so they need only the standard library",
		in:     []string{"chaos/fault"},
		banned: []string{"github.com", "golang.org", "k8s.io", "sigs.k8s.io", "contract", "internal/search"},
	},
	{
		why:      "gopter is an affair of props",
		exceptIn: []string{"props"},
		banned:   []string{"github.com/leanovate/gopter"},
		direct:   true,
	},
}

// breach returns an import of p that r forbids, or "".
func (r rule) breach(p pkg) string {
	if r.in != nil && !under(p.ImportPath, r.in) || under(p.ImportPath, r.exceptIn) {
		return ""
	}
	imports := p.Deps
	if r.direct {
		imports = p.Imports
	}
	for _, path := range imports {
		first, _, _ := strings.Cut(path, "/")
		if standard := !strings.Contains(first, "."); !standard && under(path, r.banned) && !under(path, r.permitted) {
			return path
		}
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	for _, p := range ours(t) {
		for _, r := range rules {
			if path := r.breach(p); path != "" {
				t.Errorf("%s depends on %s, but %s", p.ImportPath, path, r.why)
			}
		}
	}
}

func TestRulesCatchBreaches(t *testing.T) {
	for _, tt := range []struct {
		from, to string
		breach   bool
	}{
		{"contract/pooltest", "golang.org/x/sync/semaphore", true},
		{"corpus/bugs", module + "impl/runner", true},
		{"chaos/kube", "github.com/chaos-mesh/chaos-mesh/api/v1alpha1", true},
		{"impl/pool", module + "contract", true},
		{"chaos/fault", "golang.org/x/time/rate", true},
		{"fuzz", "github.com/leanovate/gopter/gen", true},
		{"impl/pool", module + "chaos/fault", false},
		{"impl/pool", "internal/abi", false},
		{"chaos/mesh", "github.com/chaos-mesh/chaos-mesh/api/v1alpha1", false},
	} {
		p := pkg{ImportPath: module + tt.from, Imports: []string{tt.to}, Deps: []string{tt.to}}
		if got := slices.ContainsFunc(rules, func(r rule) bool { return r.breach(p) != "" }); got != tt.breach {
			t.Errorf("%s importing %s: breach is %v, want %v", tt.from, tt.to, got, tt.breach)
		}
	}
}

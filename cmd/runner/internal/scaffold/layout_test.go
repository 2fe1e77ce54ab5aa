package scaffold

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
)

const (
	appModule  = "module example.com/app\nreplace " + workspace.Self + " => ../lib\n"
	importsDep = "package app\nimport _ \"example.com/dep\"\n"
	raisesDep  = "example.com/dep from v1.0.0 to v1.1.0"
)

type files = map[string]string

// enterApp makes the app of withLibrary the current directory, with some files added.
func enterApp(t *testing.T, more files) {
	t.Helper()
	all := withLibrary(appModule)
	maps.Copy(all, more)
	enter(t, all)
	t.Chdir("app")
}

func goOK(t *testing.T, dir string, args ...string) {
	t.Helper()
	if _, err := workspace.Go(t.Context(), dir, args...); err != nil {
		t.Fatal(err)
	}
}

func TestItIsolatesOnlyToSpareTheProduct(t *testing.T) {
	appMod := withLibrary(appModule)["app/go.mod"]
	quick := []string{"required, but not imported", "imported", "it needs a sibling"} // each case runs go some twenty times
	for name, tt := range map[string]struct {
		more files
		why  string // empty for in place
	}{
		"required, but not imported": {files{"app/a.go": "package app\n"}, ""},
		"imported":                   {files{"app/a.go": importsDep}, raisesDep},
		"imported by a test":         {files{"app/sub/a_test.go": importsDep}, raisesDep},
		"imported behind a tag":      {files{"app/a.go": "//go:build other\n\n" + importsDep}, raisesDep},
		"imported through another": {files{
			"app/go.mod": appMod + "require example.com/mid v1.0.0\nreplace example.com/mid => ../mid\n",
			"app/a.go":   "package app\nimport _ \"example.com/mid\"\n",
			"mid/go.mod": "module example.com/mid\ngo 1.26.0\n", "mid/m.go": importsDep,
		}, raisesDep},
		"imported, and new enough": {files{"app/a.go": importsDep, "app/go.mod": strings.Replace(appMod, "dep v1.0.0\n", "dep v1.1.0\n", 1)}, ""},
		"an older go line":         {files{"app/go.mod": strings.Replace(appMod, "1.26.0", "1.25.3", 1)}, "the go line from 1.25.3 to 1.26.0"},
		"no go line":               {files{"app/go.mod": strings.Replace(appMod, "go 1.26.0\n", "", 1)}, "the go line from none to 1.26.0"},
		"imported by a sibling": {files{
			"go.work":    "go 1.26.0\nuse ./app\nuse ./sib\n",
			"sib/go.mod": "module example.com/sib\ngo 1.26.0\n", "sib/s.go": importsDep,
		}, raisesDep},
		"it needs a sibling": {files{
			"go.work": "go 1.26.0\nuse ./app\nuse ./sib\n", "app/a.go": "package app\nimport _ \"example.com/sib\"\n",
			"sib/go.mod": "module example.com/sib\ngo 1.26.0\n", "sib/s.go": "package sib\n",
		}, "only in its workspace"},
	} {
		t.Run(name, func(t *testing.T) {
			if !slices.Contains(quick, name) {
				thorough.Only(t)
			}
			enterApp(t, tt.more)
			before := snapshot(t)
			res, err := Init(t.Context(), Request{Kind: "pool"})
			if err != nil {
				t.Fatal(err)
			}
			if res.Isolated != (tt.why != "") || !strings.Contains(res.Why, tt.why) {
				t.Fatalf("got %+v, want the reason %q", res, tt.why)
			}
			if !res.Isolated {
				goOK(t, ".", "list", "-deps", "-test", "./...")
				return
			}
			goOK(t, workspace.IsolatedDir, "list", "-deps", "-test", "./...", "example.com/app/...")
			after := snapshot(t)
			maps.DeleteFunc(after, func(path, _ string) bool { return strings.HasPrefix(path, workspace.IsolatedDir) })
			if diff := cmp.Diff(before, after); diff != "" {
				t.Errorf("the product changed:\n%s", diff)
			}
		})
	}
}

func TestAVendoredProductStaysConsistent(t *testing.T) {
	enterApp(t, files{"app/a.go": importsDep})
	goOK(t, ".", "mod", "vendor")
	res, err := Init(t.Context(), Request{Kind: "pool"})
	if err != nil || !res.Isolated || res.Vendor != "go mod vendor" {
		t.Fatalf("got %+v, %v, want it isolated, and the vendor directory noticed", res, err)
	}
	goOK(t, ".", "list", "-mod=vendor", "-deps", "./...")
}

func TestInPlaceRaisesAllThatItMust(t *testing.T) {
	appMod := withLibrary(appModule)["app/go.mod"]
	enterApp(t, files{"app/a.go": importsDep, "app/go.mod": strings.Replace(appMod, "1.26.0", "1.24", 1), "go.work": "go 1.24\nuse ./app\n"})
	res, err := Init(t.Context(), Request{Kind: "pool", Layout: InPlace})
	if err != nil {
		t.Fatal(err)
	}
	want := []Change{{"the go line", "1.24", "1.26.0"}, {"example.com/dep", "v1.0.0", "v1.1.0"}, {"the go line of go.work", "1.24", "1.26.0"}}
	if diff := cmp.Diff(want, res.Raised); diff != "" {
		t.Error(diff)
	}
	goOK(t, ".", "list", "-deps", "-test", "./...")
}

var nestedPackages = files{
	"app/a.go": importsDep, "app/internal/a/a.go": "package a\n", "app/b/b.go": "package b\n",
	"app/b/internal/c/c.go": "package c\n", "app/cmd/main.go": "package main\n",
}

func TestAnIsolatedAdapterMirrorsItsPackage(t *testing.T) {
	enterApp(t, nestedPackages)
	for dir, want := range map[string]string{
		".": "shakedown", "internal/a": "shakedown/internal/a", "example.com/app/b": "shakedown/b", "shakedown/own": "shakedown/own",
	} {
		if _, err := Init(t.Context(), Request{Kind: "pool", Dir: dir}); err != nil || !exists(want+"/shakedown_pool_test.go") {
			t.Errorf("%s: got %v, want an adapter in %s", dir, err, want)
		}
	}
	goOK(t, workspace.IsolatedDir, "list", "-deps", "-test", "./...")
}

func TestAPackageOutOfReach(t *testing.T) {
	for dir, why := range map[string]string{"cmd": "a package main", "b/internal/c": "internal to b"} {
		t.Run(why, func(t *testing.T) {
			enterApp(t, nestedPackages)
			before := snapshot(t)
			_, err := Init(t.Context(), Request{Kind: "pool", Dir: dir})
			for _, want := range []string{raisesDep, why, "--in-place"} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v, want an error with %q", err, want)
				}
			}
			if diff := cmp.Diff(before, snapshot(t)); diff != "" {
				t.Error(diff)
			}

			// One who only stands there may mean another package.
			t.Chdir(dir)
			if res, err := Init(t.Context(), Request{Kind: "pool"}); err != nil || !strings.Contains(res.OutOfReach, why) {
				t.Errorf("got %+v, %v, want a warning with %q", res, err, why)
			}
		})
	}
}

func TestLaterAdaptersJoinTheIsolatedModule(t *testing.T) {
	enterApp(t, nil)
	if _, err := Init(t.Context(), Request{Kind: "pool", Layout: Isolated}); err != nil {
		t.Fatal(err)
	}
	if res, err := Init(t.Context(), Request{Kind: "workers"}); err != nil || !res.Isolated {
		t.Errorf("got %+v, %v, want it isolated", res, err)
	}
}

package scaffold

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/cmd/runner/internal/workspace"
)

// enter makes a directory of these files the current one, with no network.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	dir, tree := t.TempDir(), fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "")
}

// snapshot returns every file and directory under the current one.
func snapshot(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // a directory has none
		files[filepath.ToSlash(path)] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// withLibrary adds a stand-in for Shakedown in lib, which wants a newer
// example.com/dep than the product in app. All of them are directories.
func withLibrary(appMod string) map[string]string {
	files := map[string]string{
		"app/go.mod": appMod + "go 1.26.0\nrequire example.com/dep v1.0.0\n" +
			"replace example.com/dep v1.0.0 => ../old\nreplace example.com/dep v1.1.0 => ../new\n",
		"lib/go.mod": "module " + workspace.Self + "\ngo 1.26.0\nrequire example.com/dep v1.1.0\n",
		"old/go.mod": "module example.com/dep\n", "new/go.mod": "module example.com/dep\n",
		"old/dep.go": "package dep\n", "new/dep.go": "package dep\n",
	}
	for _, pkg := range []string{"props", "fuzz", "contract/pooltest", "contract/workertest"} {
		files["lib/"+pkg+"/p.go"] = "package " + filepath.Base(pkg) + "\n"
	}
	return files
}

func TestPackageName(t *testing.T) {
	enter(t, map[string]string{
		"named/a.go": "package other\n", "tests/a_test.go": "package inner_test\n",
		"marked/a.go": "\ufeffpackage marked2\r\n", "generator/gen.go": "//go:build ignore\n\npackage main\n",
	})
	for dir, want := range map[string]string{
		"named": "other", "tests": "inner", "marked": "marked2", "generator": "generator",
		"My-Pool.v2": "mypoolv2", "001": "pkg", "go": "gopkg", "main": "mainpkg",
	} {
		if got, err := packageName(dir); got != want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", dir, got, err, want)
		}
	}
}

func TestEveryKindRenders(t *testing.T) {
	for _, kind := range Kinds {
		if text, err := render(kind, view{Package: "mine"}); err != nil || !strings.HasPrefix(string(text), "package mine\n") {
			t.Errorf("%s: %v\n%s", kind, err, text)
		}
	}
}

func TestARefusalChangesNothing(t *testing.T) {
	for _, tt := range []struct {
		request Request
		want    string
	}{
		{Request{Kind: "cache"}, "want one of limiter"},
		{Request{Kind: "pool", Layout: InPlace}, "overwrites nothing"},
		{Request{Kind: "pool", Dir: "a/b"}, "--from DIR"},
		{Request{Kind: "pool", Dir: "a/b", From: Source{Version: "v0.0.0-nowhere"}}, "GOPRIVATE"},
		{Request{Kind: "pool", Dir: "mixed", Layout: InPlace}, "cannot tell which package"},
		{Request{Kind: "pool", Layout: Isolated}, "holds Go files"},
		{Request{Kind: "pool", Dir: "a/b", Layout: InPlace}, "does not know where its source is"},
		{Request{Kind: "pool", Dir: "a/b", Layout: InPlace, From: Source{Version: "v0.0.0-nowhere"}}, "Nothing was changed"},
		{Request{Kind: "pool", Dir: "./..."}, "is a pattern"},
		{Request{Kind: "pool", Dir: "mixed/a.go"}, "is a file"},
		{Request{Kind: "pool", Dir: "example.com/other/a"}, "is no package of example.com/app"},
		{Request{Kind: Fault, Layout: Isolated}, "leave out --isolated"},
	} {
		t.Run(tt.want, func(t *testing.T) {
			enter(t, map[string]string{
				"go.mod": "module example.com/app\r\n", "shakedown_pool_test.go": "package app // mine\n",
				"mixed/a.go": "package a\n", "mixed/b.go": "package b\n", "shakedown/x/x.go": "package x\n",
			})
			t.Setenv("GONOPROXY", "none")
			before := snapshot(t)
			if _, err := Init(t.Context(), tt.request); err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want an error with %q", err, tt.want)
			}
			if diff := cmp.Diff(before, snapshot(t)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTheUsersReplaceWinsAndARaiseIsReported(t *testing.T) {
	enter(t, withLibrary("module example.com/app\nreplace "+workspace.Self+" => ../lib\n"))
	res, err := Init(t.Context(), Request{Kind: "pool", Dir: "app", From: Source{Dir: "/nowhere"}})
	if err != nil {
		t.Fatal(err)
	}
	if mod := snapshot(t)["app/go.mod"]; !strings.Contains(mod, workspace.Self+" v0.0.0") || strings.Contains(mod, "nowhere") {
		t.Errorf("go.mod is:\n%s", mod)
	}
	if diff := cmp.Diff([]Change{{"example.com/dep", "v1.0.0", "v1.1.0"}}, res.Raised); diff != "" {
		t.Error(diff)
	}
}

func TestIsolatedBuildsWhatTheProductShips(t *testing.T) {
	files := withLibrary("module example.com/app/v2\nreplace " + workspace.Self + " => ../lib\n")
	enter(t, files)
	for _, step := range [][2]string{{"app", "pool"}, {"shakedown", "workers"}} {
		t.Chdir(step[0])
		if _, err := Init(t.Context(), Request{Kind: step[1], Layout: Isolated}); err != nil {
			t.Fatal(err)
		}
	}
	out, err := goCommand(t.Context(), ".", "list", "-m", "-f", "{{.Replace.Path}}", "example.com/dep", "example.com/app/v2")
	if want := "../../old\n../\n"; err != nil || string(out) != want {
		t.Errorf("it builds %q, %v, want %q", out, err, want)
	}
	t.Chdir("..")
	if after := snapshot(t); after["go.mod"] != files["app/go.mod"] || after["shakedown/shakedown_workers_test.go"] == "" {
		t.Errorf("want go.mod as it was, and both adapters in one module, got %q", after)
	}
}

func TestIsolatedLoadsInsideAWorkspace(t *testing.T) {
	files := withLibrary("module example.com/app\nreplace " + workspace.Self + " => ../lib\n")
	files["go.work"] = "go 1.26.0\nuse ./app\n"
	enter(t, files)
	t.Chdir("app")
	if _, err := Init(t.Context(), Request{Kind: "pool", Layout: Isolated}); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "go", "-C", workspace.IsolatedDir, "list", "-test", "./...").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

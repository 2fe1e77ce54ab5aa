package discover

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

func fixture(t *testing.T) Options {
	archive, err := txtar.ParseFile("testdata/module.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return Options{Dir: dir, Searches: []Search{{Name: "props", Package: "m/props", Prefix: "Test"}}}
}

func TestFind(t *testing.T) {
	opts := fixture(t)
	const inA = "Alias Helper Elsewhere Method Generic Variable Suite Interface Table Subtest Dot Internal"
	for _, tt := range []struct {
		patterns, flags string
		want            map[string]string
	}{
		{"./...", "", map[string]string{"m/a": inA, "m/broken": "a problem", "m/e2e_test": "Suffix"}},
		{"./tagged ./helper", "-tags=slow", map[string]string{"m/tagged": "Tagged"}},
		{"./tagged", "", map[string]string{}},
	} {
		opts.Patterns, opts.BuildFlags = strings.Fields(tt.patterns), strings.Fields(tt.flags)
		packages, err := Find(t.Context(), opts)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for _, pkg := range packages {
			var words []string
			for _, test := range pkg.Tests {
				words = append(words, strings.TrimPrefix(test.Name, "TestYes"))
			}
			if pkg.Problem != "" {
				words = append(words, "a problem")
			}
			got[pkg.ImportPath] = strings.Join(words, " ")
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s %s (-want +got):\n%s", tt.flags, tt.patterns, diff)
		}
	}
}

func TestFindOrdinaryFuzzTests(t *testing.T) {
	opts := fixture(t)
	opts.Patterns, opts.Ordinary = []string{"./fuzzed"}, true
	opts.Searches = []Search{{Name: Fuzz, Package: "m/props", Prefix: "Fuzz"}}
	packages, err := Find(t.Context(), opts)
	if err != nil || len(packages) != 1 {
		t.Fatalf("got %v, %v, want one package", packages, err)
	}
	want := []Test{{"FuzzInternal", Fuzz, true}, {"FuzzOurs", Fuzz, false}, {"FuzzExternal", Fuzz, true}}
	if diff := cmp.Diff(want, packages[0].Tests); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFindFollowsGOFLAGS(t *testing.T) {
	opts := fixture(t)
	opts.Patterns = []string{"./tagged"}
	t.Setenv("GOFLAGS", "-modfile=go.mod -tags=slow")
	if packages, err := Find(t.Context(), opts); err != nil || len(packages) != 1 || len(packages[0].Tests) != 1 {
		t.Errorf("got %v, %v, want one package with one test", packages, err)
	}
}

func TestFindSaysWhatIsMissing(t *testing.T) {
	opts := fixture(t)
	want := func(text string) {
		t.Helper()
		if _, err := Find(t.Context(), opts); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	opts.Patterns = []string{"./a", "./typo"}
	want("cannot check ./typo")
	opts.Patterns = []string{"file=a/a.go"}
	want("cannot check file=a/a.go")
	opts.Patterns = []string{"./a"}
	t.Setenv("GOFLAGS", "-typo")
	want("go list failed (exit status 1):\ngo: parsing $GOFLAGS: unknown flag -typo")
	t.Setenv("GOFLAGS", "-modfile=typo.mod")
	want("go list failed:\ngo: open typo.mod")
	t.Setenv("GOFLAGS", "")
	if err := os.Remove(opts.Dir + "/go.mod"); err != nil {
		t.Fatal(err)
	}
	want("go mod init")
	t.Setenv("PATH", "")
	want("no go command")
}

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
		{"./...", "", map[string]string{"m/a": inA, "m/broken": "a problem"}},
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
	if err := os.Remove(opts.Dir + "/go.mod"); err != nil {
		t.Fatal(err)
	}
	want("go mod init")
	t.Setenv("PATH", "")
	want("no go command")
}

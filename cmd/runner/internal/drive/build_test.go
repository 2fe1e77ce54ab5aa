package drive

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/shakedown/shakedown/cmd/runner/internal/discover"
)

func TestOnlyOurFuzzTestsLeaveOutTheStandardLibrary(t *testing.T) {
	fuzzFlags := []string{"-fuzz=Fuzz"}
	ours, ordinary := discover.Test{Name: "FuzzOurs"}, discover.Test{Name: "FuzzParser", Ordinary: true}
	for name, tt := range map[string]struct {
		tests       []discover.Test
		goflags     string
		given, want []string
	}{
		"ours":               {[]discover.Test{ours}, "", fuzzFlags, outsideStd},
		"an ordinary one":    {[]discover.Test{ours, ordinary}, "", fuzzFlags, fuzzFlags},
		"the user's gcflags": {[]discover.Test{ours}, "-gcflags=-N", fuzzFlags, fuzzFlags},
		"no fuzzing":         {[]discover.Test{ours}, "", nil, nil},
	} {
		t.Setenv("GOFLAGS", tt.goflags)
		got, err := scheduledFlags(t.Context(), "", discover.Package{Tests: tt.tests}, tt.given)
		if err != nil || !slices.Equal(got[1:], tt.want) {
			t.Errorf("%s: got %q, %v, want the scheduler's flag and %q", name, got, err, tt.want)
		}
	}
}

// The compiler's flag is not promised to last, and without counters Go fuzzes blindly and passes.
func TestOurInstrumentationGuidesTheFuzzer(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":    {Data: []byte("module m\ngo 1.26\n")},
		"m_test.go": {Data: []byte("package m\nimport \"testing\"\nfunc FuzzM(f *testing.F) { f.Add(0); f.Fuzz(func(*testing.T, int) {}) }\n")},
	}); err != nil {
		t.Fatal(err)
	}
	if out, err := run(t.Context(), dir, nil, nil, "go", slices.Concat([]string{"test", "-c", "-vet=off", "-ldflags=-s", "-o", "m.exe"}, outsideStd)...); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	out, err := run(t.Context(), dir, nil, nil, "./m.exe", "-test.fuzz=FuzzM", "-test.fuzztime=1x", "-test.fuzzcachedir=cache")
	if err != nil || !strings.Contains(out, "gathering baseline coverage") {
		t.Errorf("got %v, want coverage in:\n%s", err, out)
	}
}

package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The example's test passes, and so what init writes for it works.
func TestTheExampleOperatorHasWhatInitWrites(t *testing.T) {
	root, err := filepath.Abs("../../../../examples/reconciler")
	if err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile(filepath.Join(root, "cmd", "shakedown_operator_test.go"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := text(Operator, mainDir(root))
	if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
		t.Errorf("error %v, and (-want +got):\n%s", err, diff)
	}
}

func TestAnOperatorInAnEarlierLayout(t *testing.T) {
	enter(t, map[string]string{
		"go.mod": "module example.com/app\n", "main.go": `package main; var _ = "ENABLE_WEBHOOKS"`,
		"config/crd/bases/a.yaml": "", "config/samples/a.yaml": "", "config/webhook/manifests.yaml": "",
	})
	root, _ := os.Getwd()
	got, err := text(Operator, mainDir(root))
	for want, there := range map[string]bool{`{"config/crd/bases", "config/webhook/manifests.yaml"}`: true, `t.Setenv("ENABLE_WEBHOOKS"`: true, "leader-elect": false} {
		if err != nil || strings.Contains(string(got), want) != there {
			t.Errorf("error %v; want %s to be there: %v\n%s", err, want, there, got)
		}
	}
}

func TestAnOperatorSaysWhatItLacks(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"holds no package main": {"app.go": "package app"},
		"run make manifests":    {"cmd/main.go": "package main"},
		"put a resource there":  {"cmd/main.go": "package main", "config/crd/bases/a.yaml": ""},
	} {
		t.Run(want, func(t *testing.T) {
			files["go.mod"] = "module example.com/app\n"
			enter(t, files)
			if _, err := Init(t.Context(), Request{Kind: Operator}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		})
	}
}

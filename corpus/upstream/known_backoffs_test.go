package main

import (
	"os/exec"
	"testing"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
)

func TestDelaysRoundedThroughAFloat32Hold(t *testing.T) {
	old, err := (&rig.Rig{Dir: t.TempDir()}).Build("./failsaferetry/testdata/float32", "github.com/failsafe-go/failsafe-go", "v0.4.5")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(old.Path)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

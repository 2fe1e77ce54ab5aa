package scratch

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func filled(t *testing.T, parent string) *Dir {
	t.Helper()
	d, err := New(parent)
	if err == nil {
		err = os.WriteFile(filepath.Join(d.Path, "file"), nil, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestSweepTakesOnlyWhatIsAbandoned(t *testing.T) {
	parent := t.TempDir()
	live, dead := filled(t, parent), filled(t, parent)
	if err := dead.held.Close(); err != nil { // as the end of its process would
		t.Fatal(err)
	}
	kept := []string{filepath.Join(live.Path, "file")}
	for _, name := range []string{"shakedown-out", "shakedown-2026", prefix + "notes"} {
		kept = append(kept, filepath.Join(parent, name))
		if err := os.Mkdir(filepath.Join(parent, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	Sweep(parent)
	for _, path := range kept {
		if _, err := os.Stat(path); err != nil {
			t.Error(err)
		}
	}
	if err := live.Remove(); err != nil {
		t.Error(err)
	}
	if left, err := os.ReadDir(parent); err != nil || len(left) != 3 {
		t.Errorf("left %v (%v), want only the three that are not ours", left, err)
	}
}

func TestSweepsSpareAFolderThatIsBeingMade(t *testing.T) {
	parent := t.TempDir()
	var wg sync.WaitGroup
	defer wg.Wait()
	for range 2 {
		wg.Go(func() {
			for range 2000 {
				Sweep(parent)
			}
		})
	}
	for range 500 {
		if err := filled(t, parent).Remove(); err != nil {
			t.Fatal(err)
		}
	}
}

package atomicfile

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestReadersSeeWholeFiles(t *testing.T) {
	const size = 1 << 16
	path := filepath.Join(t.TempDir(), "new", "dir", "file")
	write := func(b byte) {
		if err := Write(path, bytes.Repeat([]byte{b}, size)); err != nil {
			t.Error(err)
		}
	}
	write(0)
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for b := range byte(100) {
			write(b)
		}
	})
	for range 500 {
		data, err := os.ReadFile(path)
		if err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
			t.Fatalf("read %d bytes and %v, want %d of one kind", len(data), err, size)
		}
	}
}

func TestFailureLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	taken := filepath.Join(dir, "taken")
	if err := os.Mkdir(taken, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := Write(taken, []byte("text")); err == nil {
		t.Error("replaced a directory")
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("the directory holds %v (%v), want only what was there", entries, err)
	}
}

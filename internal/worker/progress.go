package worker

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"sync"

	"github.com/shakedown/shakedown/internal/store/scratch"
)

// A progress is the file in which a worker keeps the number of its scenario.
type progress struct {
	path string
	dir  *scratch.Dir
}

// sweep removes what killed runs have left, once in each process.
var sweep = sync.OnceFunc(func() { scratch.Sweep("") })

// newProgress gives the null device if no file can be written. Only a crash is then
// hard to place, so a full disk is no reason not to search.
func newProgress() progress {
	sweep()
	if dir, err := scratch.New(""); err == nil {
		p := progress{filepath.Join(dir.Path, "progress"), dir}
		// On a full disk, a write to a mapped page that is not yet stored kills the process.
		if os.WriteFile(p.path, make([]byte, 8), 0o600) == nil {
			return p
		}
		p.remove()
	}
	return progress{path: os.DevNull}
}

// number is 0 if no batch had begun.
func (p progress) number() int64 {
	if data, err := os.ReadFile(p.path); err == nil && len(data) == 8 {
		return int64(binary.BigEndian.Uint64(data))
	}
	return 0
}

// inputs returns the file in which the worker may list what it reads, or "".
func (p progress) inputs() string {
	if p.dir == nil {
		return ""
	}
	return filepath.Join(p.dir.Path, "inputs")
}

func (p progress) remove() {
	if p.dir != nil {
		_ = p.dir.Remove() // or else the next run does
	}
}

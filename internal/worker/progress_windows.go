package worker

import (
	"encoding/binary"
	"os"
)

// keepNumberIn returns a function that keeps a number in f, where it outlives a crash.
func keepNumberIn(f *os.File) (keep func(int64), err error) {
	return func(n int64) {
		// Without it a crash is blamed on an earlier scenario, and replays 0 of 20.
		_, _ = f.WriteAt(binary.BigEndian.AppendUint64(nil, uint64(n)), 0)
	}, nil
}

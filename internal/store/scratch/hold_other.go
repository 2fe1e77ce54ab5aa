//go:build !unix || aix || solaris

package scratch

import (
	"os"
	"runtime"
)

func hold(path string) (*os.File, error) { return os.Open(path) }

// removeUnlessHeld relies on Windows, which does not rename a folder that is open.
// Elsewhere nothing tells whether one is in use, so it stays.
func removeUnlessHeld(path string) {
	if taken := path + "0"; runtime.GOOS == "windows" && os.Rename(path, taken) == nil {
		_ = os.RemoveAll(taken)
	}
}

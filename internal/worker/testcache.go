package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/shakedown/shakedown/internal/text/gotest"
)

// inputsFlag has a worker list the files and variables that it reads, if Go's test
// cache wants to know those of this process.
func inputsFlag(path string) string {
	if gotest.Flag("testlogfile") == "" {
		path = ""
	}
	return fmt.Sprint("-test.testlogfile=", path)
}

// readInputs reads here what a worker has listed, so that the cache sees it.
func readInputs(path string) {
	list, _ := os.ReadFile(path) // there is none if the cache does not care
	dir, seen := StartDir, map[string]bool{}
	for line := range strings.Lines(string(list)) {
		op, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if op != "getenv" && !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		switch {
		case op == "chdir":
			dir = name
		case seen[op+name]:
		case op == "getenv":
			_ = os.Getenv(name)
		case op == "stat", op == "open":
			// To open a pipe could block.
			if info, err := os.Stat(name); op == "open" && (err != nil || info.Mode().IsRegular() || info.IsDir()) {
				f, _ := os.Open(name)
				_ = f.Close()
			}
		}
		seen[op+name] = true
	}
}

// Package corpusfile says where saved scenarios are kept, and how large one may be.
package corpusfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// Root holds the saved scenarios of a package, from that package's directory.
const Root = "testdata/shakedown"

// Limits on a file. One that passes them is refused before it is played.
const (
	MaxBytes  = 1 << 20       // its size
	MaxLength = 1_000_000_000 // its steps, with repeats unrolled
	MaxDepth  = 8             // groups within groups
)

// Dir returns the directory under root for the named target.
func Dir(root, target string) string {
	safe := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r) {
			return r
		}
		return '_'
	}, target)
	if runes := []rune(safe); len(runes) > 60 {
		safe = string(runes[:60])
	}
	safe = strings.Trim(safe, ".")
	if safe != target {
		safe += "-" + digest([]byte(target)) // keeps "a/b" apart from "a b"
	}
	return filepath.Join(root, safe)
}

// Path returns the file under root for a scenario of the named target. The same
// identity gives the same file.
func Path(root, target string, identity []byte) string {
	return filepath.Join(Dir(root, target), digest(identity)+".json")
}

// Paths returns the scenario files in dir, sorted. A missing dir has none.
func Paths(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, e := range entries {
		if name := e.Name(); !e.IsDir() && strings.EqualFold(filepath.Ext(name), ".json") && name[0] != '.' {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, err
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:4])
}

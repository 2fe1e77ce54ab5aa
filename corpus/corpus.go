// Package corpus reads and writes saved scenarios.
//
// A search saves each violation as a JSON file under
// testdata/shakedown/<target>/, and every later run replays those files first.
// Commit them. The format is described in docs/formats.md.
package corpus

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/shakedown/shakedown/internal/atomicfile"
)

// Version is the version of the format that [File.Save] writes.
const Version = 1

// Root holds the saved scenarios of a package, from that package's directory.
const Root = "testdata/shakedown"

// Limits on a file. One that passes them is refused before it is played.
const (
	MaxBytes  = 1 << 20       // its size
	MaxLength = 1_000_000_000 // its steps, with repeats unrolled
	MaxDepth  = 8             // groups within groups
)

// A File is a saved scenario, with where it belongs.
type File struct {
	Version int `json:"version"`
	// Package is the import path, and Test the full name of the test that found it.
	Package  string `json:"package"`
	Test     string `json:"test"`
	Target   string `json:"target"`
	Contract string `json:"contract"`
	// Invariant is the one that it broke when it was saved.
	Invariant string `json:"invariant"`
	Scenario
}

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
	if safe = strings.Trim(safe, "."); safe != target {
		safe += "-" + digest([]byte(target)) // keeps "a/b" apart from "a b"
	}
	return filepath.Join(root, safe)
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

// Load reads the file at path. An error names the file and the cause.
func Load(path string) (*File, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(in, MaxBytes+1))
	if err = errors.Join(err, in.Close()); err != nil {
		return nil, err
	}
	f, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Save writes f into its target's directory under root, and returns the path.
// The name comes from the invariant and the scenario, so saving twice is harmless.
func (f *File) Save(root string) (string, error) {
	scenario, err := json.Marshal(f.Scenario)
	if err != nil {
		return "", err
	}
	data, err := f.format()
	if err != nil {
		return "", err
	}
	path := filepath.Join(Dir(root, f.Target), digest(append(scenario, f.Invariant...))+".json")
	return path, atomicfile.Write(path, data)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:4])
}

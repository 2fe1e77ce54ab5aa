// Package corpus reads and writes saved scenarios.
//
// A search saves each violation as a JSON file under
// testdata/shakedown/<target>/, and every later run replays those files first.
// Commit them. The format is described in docs/formats.md.
package corpus

import (
	"bytes"
	"encoding/json"

	"github.com/shakedown/shakedown/internal/store/atomicfile"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/internal/store/jsonfile"
)

// Version is the newest version of the format. [File.Save] writes a scenario that
// has no schedule as version 1, which every release reads.
const Version = 2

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
	// Accepted, which only a person writes, is the reason for living with this bug. It is
	// then reported as waived, while any other that breaks the invariant is a violation.
	Accepted string `json:"accepted,omitempty"`
	Scenario
}

// Load reads the file at path. An error names the file and the cause.
func Load(path string) (*File, error) {
	return jsonfile.Load(path, corpusfile.MaxBytes, Parse)
}

// Save writes f into its target's directory under root, and returns the path.
// The name comes from the invariant and the scenario. A file that already holds them
// is left as it is, so it goes on naming the test that found it first.
func (f *File) Save(root string) (string, error) {
	scenario, err := json.Marshal(f.Scenario)
	if err != nil {
		return "", err
	}
	data, err := f.format()
	if err != nil {
		return "", err
	}
	path := corpusfile.Path(root, f.Target, append(scenario, f.Invariant...))
	if f.savedAs(path, data) {
		return path, nil
	}
	return path, atomicfile.Write(path, data)
}

// savedAs reports whether the file at path says what data does, but for who found it.
func (f *File) savedAs(path string, data []byte) bool {
	old, err := Load(path)
	if err != nil {
		return false
	}
	old.Package, old.Test = f.Package, f.Test
	same, err := old.format()
	return err == nil && bytes.Equal(same, data)
}

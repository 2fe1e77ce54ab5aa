package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/internal/store/atomicfile"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
	"github.com/shakedown/shakedown/internal/store/jsonfile"
)

const (
	maxBytes = 256 << 20
	// A scenario starts five levels down, and each of its groups takes two.
	maxDepth = 2*corpusfile.MaxDepth + 16
)

// verdicts is in the order of what needs attention first.
var verdicts = []contract.Verdict{
	contract.Violated, contract.Inconclusive, contract.NotExercised, contract.Waived, contract.Held,
}

// Save writes r to path as JSON, making the directory if need be. A reader, or
// a kill, sees all of the old file or all of the new.
func (r *Report) Save(path string) error {
	out := *r
	out.Schema = Schema
	// Programs that read the file can count on lists, never null.
	out.Targets = append([]Target{}, r.Targets...)
	out.Results = append([]Result{}, r.Results...)
	data, err := json.MarshalIndent(out, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}

// Load reads a report of up to 256 MiB. An error names the file and the cause.
// Keys that it does not know are ignored, since a schema may gain some.
func Load(path string) (*Report, error) {
	return jsonfile.Load(path, maxBytes, parse)
}

func parse(data []byte) (*Report, error) {
	if len(data) > maxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB for a report", maxBytes>>20)
	}
	data, err := jsonfile.Clean(data, maxDepth)
	if err != nil {
		return nil, err
	}
	// The schema comes first: a newer report may differ in any other way.
	var head struct {
		Schema *float64 `json:"schema"`
	}
	switch err := jsonfile.Decode(data, &head); {
	case err != nil:
		return nil, err
	case head.Schema == nil:
		return nil, errors.New(`not a report: it has no "schema"`)
	case *head.Schema > Schema:
		return nil, fmt.Errorf("schema %v is newer than schema %d, which this Shakedown reads: upgrade it", *head.Schema, Schema)
	case *head.Schema != Schema:
		return nil, fmt.Errorf("there is no schema %v", *head.Schema)
	}
	var r Report
	if err := jsonfile.Decode(data, &r); err != nil {
		return nil, err
	}
	if r.Shards != nil {
		if err := results.CheckShards(r.Shards.Indexes, r.Shards.Count); err != nil {
			return nil, err
		}
	}
	for i, res := range r.Results {
		if res.Target == "" || res.Invariant == "" {
			return nil, fmt.Errorf(`result %d is incomplete: "target" and "invariant" are required`, i+1)
		}
		if !slices.Contains(verdicts, res.Verdict) {
			return nil, fmt.Errorf("result %d has the verdict %q, want one of %v", i+1, res.Verdict, verdicts)
		}
	}
	return &r, nil
}

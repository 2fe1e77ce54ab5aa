package main

import (
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rig"
)

// A timing is one race's tries on both sides. Command bench/races reads it as JSON.
type timing struct {
	Race           string
	Search, Stress []try
}

// A try is the CPU time to the first failure, or to giving up.
type try struct {
	CPU   time.Duration
	Found bool
}

func printRaces(r *rig.Rig) error {
	for _, b := range known {
		if b.stress == "" || !strings.Contains(b.reference, *only) {
			continue
		}
		t, err := b.timeBothWays(r, *seeds, *races)
		if err != nil {
			return err
		}
		if err := json.NewEncoder(os.Stdout).Encode(t); err != nil {
			return err
		}
	}
	return nil
}

// timeBothWays has the search and the stress test take turns, so that both meet the same load.
func (b bug) timeBothWays(r *rig.Rig, tries int, limit time.Duration) (timing, error) {
	t := timing{Race: b.reference}
	adapter, err := r.Build(b.pkg, b.module, b.buggy)
	if err != nil {
		return t, err
	}
	stress, err := r.BuildStress(b.pkg, b.module, b.buggy)
	if err != nil {
		return t, err
	}
	for seed := 1; seed <= tries; seed++ {
		searched, err := adapter.Search(b.test, seed, b.invariant)
		if err != nil {
			return t, err
		}
		shown, cpu, err := stress.Stress(b.stress, limit)
		if err != nil {
			return t, err
		}
		t.Search, t.Stress = append(t.Search, untilFound(searched, b.invariant)), append(t.Stress, try{cpu, shown})
	}
	return t, nil
}

// untilFound takes the shrinking out of a search's CPU time. A report times its phases
// on the real clock only, so they are taken to use CPU at the same rate. The start and
// the exit of the process stay in, as they do for a stress test.
func untilFound(run *rig.Run, invariant string) try {
	result := run.Result(invariant)
	if result == nil || result.Violation == nil {
		return try{CPU: run.CPU}
	}
	shrinking := run.Targets[0].Elapsed - result.Violation.FoundAfter
	share := 1 - shrinking.Seconds()/run.Real.Seconds()
	return try{time.Duration(share * float64(run.CPU)), true}
}

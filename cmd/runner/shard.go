package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/shakedown/shakedown/cmd/runner/internal/drive"
	"github.com/shakedown/shakedown/internal/results"
)

// Kubernetes gives each pod of an Indexed Job its index, but not the count.
const (
	indexEnv = "JOB_COMPLETION_INDEX"
	countEnv = "SHAKEDOWN_SHARDS"
)

// A shard is a flag that takes I/N.
type shard drive.Shard

func (s *shard) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(i))
	count, countErr := strconv.Atoi(strings.TrimSpace(n))
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > results.MaxShards {
		return fmt.Errorf("want I/N such as 0/3, with I from 0 to N-1 and N at most %d", results.MaxShards)
	}
	*s = shard{Index: index, Count: count}
	return nil
}

func (s *shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (s *shard) Type() string { return "I/N" }

// orFromJob reads the environment, unless the flag was given. Half of it is an
// error: the pods would repeat one another, and no merge could miss one.
func (s *shard) orFromJob() error {
	index, count := os.Getenv(indexEnv), os.Getenv(countEnv)
	switch {
	case s.Count > 0 || index == "" && count == "":
		return nil
	case count == "":
		return fmt.Errorf("%s is set, but not %s.\nSet it to the Job's completions, or give --shard I/N (0/1 for the whole search)", indexEnv, countEnv)
	case index == "":
		return fmt.Errorf("%s is set, but not %s.\nGive the Job completionMode: Indexed, or give --shard I/N", countEnv, indexEnv)
	}
	if err := s.Set(index + "/" + count); err != nil {
		return fmt.Errorf("%s is %q and %s is %q: %w", indexEnv, index, countEnv, count, err)
	}
	return nil
}

package search

import (
	"github.com/shakedown/shakedown/internal/worker"
)

// ScheduledSelf returns the path of this test binary as workers run it.
func ScheduledSelf() string { return worker.Scheduled().Path }

package worker

import "github.com/shakedown/shakedown/internal/sched"

func init() { sched.Exempt("internal/worker") }

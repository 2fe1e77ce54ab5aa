package sim

import "github.com/shakedown/shakedown/internal/sched"

func init() { sched.Exempt("internal/sim") }

package play

import "github.com/shakedown/shakedown/internal/sched"

func init() { sched.Exempt("internal/play", "contract", "contract/") }

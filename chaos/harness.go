package chaos

import "github.com/shakedown/shakedown/internal/sched"

func init() { sched.Exempt("chaos", "chaos/", "internal/results/steady") }

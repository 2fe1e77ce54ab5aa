//go:build !unix

package rare

import "time"

var started = time.Now()

// cpuTime is the real time here, which bounds a stress test just as well.
func cpuTime() time.Duration { return time.Since(started) }

package runnertest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (t Target) declarations() (all []contract.Declaration) {
	offer := func(undeclared bool, line, givesUp string, set func(*Target)) {
		if undeclared {
			all = append(all, contract.Declare(t, line, givesUp, set))
		}
	}
	gap := func(g Gap, givesUp string) {
		offer(t.Gap != g, fmt.Sprintf("Gap: runnertest.%v,", g), givesUp, func(t *Target) { t.Gap = g })
	}
	offer(!t.RetriesOnError, "RetriesOnError: true,", "A run that fails may be followed by another after Retry, and must be.",
		func(t *Target) { t.RetriesOnError = true })
	offer(t.RetriesOnError, "RetriesOnError: false,", "A run that fails need not be retried, and must not be.",
		func(t *Target) { t.RetriesOnError = false })
	offer(!t.RunsAtStart, "RunsAtStart: true,", "One run may come at start-up.", func(t *Target) { t.RunsAtStart = true })
	offer(!t.NoBurst && t.Gap == StartToStart, "NoBurst: true,", "No Burst but 1 is tried.", func(t *Target) { t.NoBurst = true })
	offer(t.Punctual, "Punctual: false,", "A trigger that finds no token may wait for all of Min.", func(t *Target) { t.Punctual = false })
	for _, unit := range []struct {
		length time.Duration
		text   string
	}{{time.Second, "time.Second"}, {time.Minute, "time.Minute"}} {
		offer(t.Resolution < unit.length, "Resolution: "+unit.text+",",
			fmt.Sprintf("Only settings that are multiples of %s are tried.", show(unit.length)), func(t *Target) { t.Resolution = unit.length })
	}
	gap(StartToStart, "Min counts from the start of a run, so the next may follow at once after a slow one.")
	gap(EndToStart, "Min counts from the end of a run, and no burst is tried.")
	gap(Debounced, "It is a debouncer: each trigger may put the run off by Min, and none is periodic.")
	offer(t.ChecksConfig, "ChecksConfig: false,", "New may take any configuration, or refuse it.", func(t *Target) { t.ChecksConfig = false })
	offer(t.RecoversPanic, "RecoversPanic: false,", "No run panics.", func(t *Target) { t.RecoversPanic = false })
	offer(!t.NoMax, "NoMax: true,", "No run is owed for Max having passed.", func(t *Target) { t.NoMax = true })
	offer(!t.Overlaps, "Overlaps: true,", "A run may start while another is going on.", func(t *Target) { t.Overlaps = true })
	offer(!t.NoMin, "NoMin: true,", "No Min is set, so no rate limit is checked.", func(t *Target) { t.NoMin = true })
	return all
}

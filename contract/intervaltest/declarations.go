package intervaltest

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
	longest := func(d time.Duration, text, inWords string) {
		offer(t.Longest == 0 || t.Longest > d, "Longest: "+text+",",
			"No call is made in which a duration is longer than "+inWords+".", func(t *Target) { t.Longest = d })
	}
	tolerance := func(share float64, text string) {
		offer(t.Tolerance < share, "Tolerance: "+text+",",
			"A result may be off by "+text+" of its exact value.", func(t *Target) { t.Tolerance = share })
	}
	slack := func(d time.Duration, text string) {
		offer(t.Slack < d, "Slack: "+text+",", fmt.Sprintf("A duration may be off by %v.", d), func(t *Target) { t.Slack = d })
	}
	for _, factor := range []float64{2, 1.5, 1.6, 3} {
		offer(t.Backoff != nil && t.Factor != factor, fmt.Sprintf("Factor: %v,", factor),
			fmt.Sprintf("Backoff must grow by %v in place of %v.", factor, t.Factor), func(t *Target) { t.Factor = factor })
	}
	const day = 24 * time.Hour
	tolerance(1e-9, "1e-9")
	longest(100*365*day, "100 * 365 * 24 * time.Hour", "a century")
	slack(time.Microsecond, "time.Microsecond")
	tolerance(1e-6, "1e-6")
	longest(365*day, "365 * 24 * time.Hour", "a year")
	offer(t.Nonsense, "Nonsense: false,", "NaN, infinite and negative arguments and zero divisors are not tried.", func(t *Target) { t.Nonsense = false })
	slack(time.Millisecond, "time.Millisecond")
	longest(day, "24 * time.Hour", "a day")
	tolerance(1e-3, "1e-3")
	slack(time.Second, "time.Second")
	return all
}

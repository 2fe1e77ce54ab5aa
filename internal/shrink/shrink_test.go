package shrink_test

import (
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/shrink"
)

var (
	size    = contract.Int("size", 1, 1, 100)
	length  = contract.Duration("for", time.Second, 0, time.Hour)
	opTake  = &contract.Op{Name: "take", Races: true}
	opSleep = &contract.Op{Name: "sleep", Fields: []*contract.Field{length.Field}}
	take    = opTake.With()
)

func sleep(d time.Duration) contract.Step { return opSleep.With(length.Is(d)) }

// count returns how many of the steps, as played, are wanted.
func count(steps []contract.Step, wanted func(contract.Step) bool) (n int64) {
	for _, s := range steps {
		n += max(s.Times, 1) * count(s.Steps, wanted)
		if wanted(s) {
			n++
		}
	}
	return n
}

func takes(s contract.Scenario) int64 {
	return count(s.Steps, func(s contract.Step) bool { return s.Op == opTake })
}

func TestScenario(t *testing.T) {
	drifts := func(s contract.Scenario) bool {
		return count(s.Steps, func(s contract.Step) bool { return s.Op == opSleep && length.In(s.Args) >= 3*time.Second }) >= 100_081
	}
	overflows := func(s contract.Scenario) bool { return takes(s) > int64(size.In(s.Config)) }
	three := sleep(3 * time.Second)
	for name, c := range map[string]struct {
		steps  []contract.Step
		fails  func(contract.Scenario) bool
		pinned bool
		want   string
	}{
		"bisects a repeat":   {[]contract.Step{take, contract.Repeat(900_000, sleep(7300*time.Millisecond), take)}, drifts, false, "[size 1] repeat 100,081 times (sleep 3s)"},
		"folds equal steps":  {[]contract.Step{contract.Repeat(50_041, three, three)}, drifts, false, "[size 1] repeat 100,081 times (sleep 3s)"},
		"merges repeats":     {[]contract.Step{contract.Repeat(60_000, three), three, contract.Repeat(60_000, three)}, drifts, false, "[size 1] repeat 100,081 times (sleep 3s)"},
		"flattens repeats":   {[]contract.Step{contract.Repeat(400, contract.Repeat(400, three))}, drifts, false, "[size 1] repeat 100,081 times (sleep 3s)"},
		"shrinks the config": {[]contract.Step{contract.Together(take, take, take), three, take, take, take}, overflows, false, "[size 1] take; take"},
		"keeps a pinned one": {[]contract.Step{contract.Repeat(50, take, three)}, overflows, true, "[size 5] repeat 6 times (take)"},
	} {
		t.Run(name, func(t *testing.T) {
			rules := shrink.Rules{Pinned: c.pinned, Fit: func(a contract.Args) contract.Args { return a }}
			got := shrink.Scenario(contract.Scenario{Config: contract.Args{size.Is(5)}, Steps: c.steps}, -1, rules,
				func(s contract.Scenario) shrink.Verdict { return shrink.Verdict{Fails: c.fails(s), Step: -1} })
			if got.String() != c.want {
				t.Errorf("got  %v\nwant %s", got, c.want)
			}
		})
	}
}

func TestSleepsShrinkWithTheDurationThatTheyAimAt(t *testing.T) {
	ttl := contract.Duration("ttl", time.Second, time.Millisecond, time.Hour)
	// Neither sleep lasts the TTL, and the two do.
	fails := func(s contract.Scenario) shrink.Verdict {
		limit, total := ttl.In(s.Config), time.Duration(0)
		short := count(s.Steps, func(s contract.Step) bool {
			return s.Op == opSleep && length.In(s.Args) < limit
		})
		for _, step := range s.Steps {
			for _, part := range append([]contract.Step{step}, slices.Repeat(step.Steps, int(step.Times))...) {
				if part.Op == opSleep {
					total += length.In(part.Args)
				}
			}
		}
		return shrink.Verdict{Fails: short == 2 && total >= limit, Step: -1}
	}
	for _, first := range []time.Duration{time.Second, 20 * time.Minute} {
		s := contract.Scenario{Config: contract.Args{ttl.Is(time.Hour)}, Steps: []contract.Step{sleep(first), sleep(time.Hour - 3)}}
		got := shrink.Scenario(s, -1, shrink.Rules{Fit: func(a contract.Args) contract.Args { return a }}, fails)
		if ttl.In(got.Config) > 2*time.Second {
			t.Errorf("got %v, want a TTL of 2s at most", got)
		}
	}
}

func TestASettingMovesOutOfARepeat(t *testing.T) {
	opResize := &contract.Op{Name: "resize", Fields: []*contract.Field{size.Field}}
	s := contract.Scenario{Config: contract.Args{size.Is(1)}, Steps: []contract.Step{contract.Repeat(9, take, opResize.With(size.Is(7)))}}
	got := shrink.Scenario(s, -1, shrink.Rules{Fit: func(a contract.Args) contract.Args { return a }}, func(s contract.Scenario) shrink.Verdict {
		resizes := count(s.Steps, func(s contract.Step) bool { return s.Op == opResize && size.In(s.Args) == 7 })
		return shrink.Verdict{Fails: takes(s) == 9 && (resizes == 9 || size.In(s.Config) == 7), Step: -1}
	})
	if want := "[size 7] repeat 9 times (take)"; got.String() != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

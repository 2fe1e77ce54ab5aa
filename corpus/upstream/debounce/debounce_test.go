package debounce_test

import (
	"testing"

	"github.com/bep/debounce"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/props"
)

var debouncer = runnertest.Target{
	Name: "bep-debounce", Gap: runnertest.Debounced, NoMax: true, Overlaps: true,
	New: func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
		debounced := debounce.New(c.Min)
		return runnertest.Ops{Trigger: func() { debounced(func() { _ = fn() }) }}, nil
	},
}

func TestDebounce(t *testing.T) { props.Check(t, debouncer) }

func TestAShorterQuietPeriodFails(t *testing.T) {
	faulty := debouncer
	faulty.New = func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
		c.Min -= c.Min / 1000
		return debouncer.New(c, fn)
	}
	const breaks = "runner.keeps-quiet"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}

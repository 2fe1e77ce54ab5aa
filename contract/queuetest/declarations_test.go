package queuetest_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/queuetest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

// declared returns the target with the line, which its contract must offer.
func declared(t *testing.T, target queuetest.Target, line string) queuetest.Target {
	t.Helper()
	spec, err := target.Spec()
	if err != nil {
		t.Fatal(err)
	}
	all := spec.Declarations()
	i := slices.IndexFunc(all, func(d contract.Declaration) bool { return d.Line == line })
	if i < 0 {
		t.Fatalf("%q is not offered", line)
	}
	return all[i].Target.(queuetest.Target)
}

// lossy has the queue drop the third item that is added.
func lossy(target queuetest.Target) queuetest.Target {
	build := target.New
	target.New = func(c queuetest.Config) (queuetest.Ops, error) {
		ops, err := build(c)
		var adds atomic.Int64
		add := ops.Add
		ops.Add = func(item string) {
			if adds.Add(1) != 3 {
				add(item)
			}
		}
		return ops, err
	}
	return target
}

func TestADeclarationExcusesItsBehaviourAndNoOther(t *testing.T) {
	for _, c := range []struct {
		line, breaks string
		target       queuetest.Target
	}{
		{"KeepsDuplicates: true,", "folds-duplicates", queuetest.Target{New: design{keepsDuplicates: true}.build}},
		{"KeepsDuplicates: false,", "no-lost-item", queuetest.Target{New: design{}.build, KeepsDuplicates: true}},
		{"SharesItems: true,", "one-worker-an-item", queuetest.Target{New: design{shares: true}.build}},
		{"AddReplacesDelay: true,", "not-late", queuetest.Target{New: design{oneEntry: true}.build}},
		{"DropsOnShutDown: true,", "no-lost-item", queuetest.Target{New: design{drops: true}.build}},
		{"NoLateAdds: true,", "no-crash", queuetest.Target{New: channel, KeepsDuplicates: true}},
		{"DrainWaits: queuetest.ForHeld,", "drain-waits", queuetest.Target{New: design{}.build, DrainWaits: queuetest.ForAll}},
		{"DrainWaits: queuetest.ForNothing,", "drain-waits", queuetest.Target{New: design{drains: queuetest.ForNothing}.build}},
		{"SecondShutDown: queuetest.Allowed,", "drain-returns", queuetest.Target{New: design{stubborn: true}.build, SecondShutDown: queuetest.EndsDrain}},
		{"SecondShutDown: queuetest.Forbidden,", "no-crash", queuetest.Target{New: channel, KeepsDuplicates: true, NoLateAdds: true, SecondShutDown: queuetest.Allowed}},
		{"Slack: 1 * time.Second,", "no-stranded-worker", queuetest.Target{New: design{poll: time.Second}.build}},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			c.target.Name = "undeclared"
			wantBroken(t, c.target, "queue."+c.breaks)
			target := declared(t, c.target, c.line)
			for _, bug := range props.Search(t, target, props.Effort(thorough.Effort(0.05))).Bugs() {
				t.Error(bug)
			}
			wantBroken(t, lossy(target), "queue.no-lost-item")
		})
	}
}

func wantBroken(t *testing.T, target queuetest.Target, invariant string) {
	t.Helper()
	if result := props.Search(t, target, props.Until(invariant)).Result(invariant); result.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", result)
	}
}

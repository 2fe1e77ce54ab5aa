package workertest_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

func wantViolated(t *testing.T, target workertest.Target, invariant string) {
	t.Helper()
	if got := props.Search(t, target, props.Until(invariant)).Result(invariant); got == nil || got.Verdict != contract.Violated {
		t.Errorf("got %v, want %s violated", got, invariant)
	}
}

func TestADeclarationClearsWhatItIsFor(t *testing.T) {
	for _, c := range []struct {
		line, breaks string
		target       workertest.Target
	}{
		{"WhenFull: workertest.Refuse,", "when-full", workertest.Target{New: refusing}},
		{"WhenFull: workertest.Block,", "when-full", workertest.Target{New: polling, WhenFull: workertest.Queue}},
		{"WhenFull: workertest.Block,", "when-full", workertest.Target{New: polling, WhenFull: workertest.Refuse}},
		{"Slack: time.Second,", "no-stranded-task", workertest.Target{New: polling, Slack: time.Millisecond}},
		{"OnClose: workertest.Drop,", "runs-once", workertest.Target{New: stacking(workertest.Drop)}},
		{"OnClose: workertest.NoWait,", "close-waits", workertest.Target{New: stacking(workertest.NoWait), OnClose: workertest.Drop}},
		{"NoLateSubmit: true,", "late-submit", workertest.Target{New: group}},
		{"RecoversPanic: false,", "no-crash", workertest.Target{New: lockedChannel(0), RecoversPanic: true}},
		{"SurvivesGoexit: false,", "capacity-returns", workertest.Target{New: lockedChannel(0), SurvivesGoexit: true}},
		{"StopsOnCancel: false,", "no-goroutine-leak", workertest.Target{New: neverClosed, StopsOnCancel: true}},
	} {
		t.Run(c.line, func(t *testing.T) {
			t.Parallel()
			c.target.Name = "undeclared"
			wantViolated(t, c.target, "workers."+c.breaks)
			spec, err := c.target.Spec()
			if err != nil {
				t.Fatal(err)
			}
			all := spec.Declarations()
			i := slices.IndexFunc(all, func(d contract.Declaration) bool { return d.Line == c.line })
			if i < 0 {
				t.Fatal("the line is not offered")
			}
			if blamed := props.Search(t, all[i].Target, props.Effort(thorough.Effort(0.03))).With(contract.Violated); len(blamed) > 0 {
				t.Errorf("with the line got %v", blamed)
			}
		})
	}
}

func neverClosed(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
	ops, err := lockedChannel(0)(ctx, c)
	return workertest.Ops{Submit: ops.Submit}, err
}

func TestCloseMayPassOnNoOtherPanic(t *testing.T) {
	garbling := func(ctx context.Context, c workertest.Config) (workertest.Ops, error) {
		ops, err := group(ctx, c)
		return workertest.Ops{Submit: ops.Submit, Close: func() {
			defer func() {
				if recover() != nil {
					panic("a panic of its own")
				}
			}()
			ops.Close()
		}}, err
	}
	wantViolated(t, workertest.Target{Name: "garbling", New: garbling, NoLateSubmit: true, RecoversPanic: true}, "workers.no-crash")
}

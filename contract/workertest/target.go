package workertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/text/human"
)

// A Target is a worker pool to check. Name and New are required.
type Target struct {
	Name string
	// New builds a fresh pool. An error refuses the configuration, which is
	// counted and skipped. The context is cancelled only with StopsOnCancel.
	New func(context.Context, Config) (Ops, error)
	// Configs, if set, are the only configurations searched.
	Configs []Config
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string

	WhenFull WhenFull
	OnClose  OnClose
	// NoLateSubmit says that to call Submit during Close, or after it, is the caller's
	// error, as with a group's Wait. Close is then called once every Submit has returned.
	NoLateSubmit bool
	// RecoversPanic says that a task may panic. Close may pass that panic on.
	RecoversPanic bool
	// SurvivesGoexit says that a task may call runtime.Goexit, as t.Fatal does.
	SurvivesGoexit bool
	// StopsOnCancel says that the pool stops when the context given to New is
	// cancelled. It may then drop tasks, but Submit and Close must still return.
	StopsOnCancel bool
	// Slack is how long a task may wait beside a free worker, for a pool that
	// polls. Zero means 250ms.
	Slack time.Duration
}

// WhenFull is what becomes of the first task that finds every worker busy. A
// backlog may be bounded, so under Block and Queue the tasks behind that one
// may be queued, kept waiting or refused.
type WhenFull int

const (
	// Block keeps the caller waiting, or queues the task.
	Block WhenFull = iota
	// Queue accepts the task at once, to run later.
	Queue
	// Refuse never keeps a caller waiting: a task that does not fit gets an error.
	Refuse
)

func (w WhenFull) String() string { return human.Name(int(w), "Block", "Queue", "Refuse") }

// OnClose is what Close does about the tasks that were accepted before it.
type OnClose int

const (
	// Drain returns once all of them have run.
	Drain OnClose = iota
	// Drop waits for those that are running, and may drop the rest.
	Drop
	// NoWait need not wait for any, and may drop those that have not started.
	NoWait
)

func (c OnClose) String() string { return human.Name(int(c), "Drain", "Drop", "NoWait") }

// Ops are the pool's operations, which are called concurrently. Submit is
// required; another that is nil is never called.
type Ops struct {
	// Submit hands over a task, and returns an error if it will not be run. Once
	// the pool is stopping, a panic that is not a runtime.Error is a refusal too.
	Submit func(task func()) error
	// Resize sets how many tasks may run at once, to 1 or more. It may block. Its
	// calls do not overlap, and none begins after Close.
	Resize func(int)
	// Close stops the pool. It is called once.
	Close func()
}

// Spec implements [contract.Target].
func (t Target) Spec() (*contract.Spec, error) {
	t.Slack = cmp.Or(t.Slack, 250*time.Millisecond)
	pinned, err := t.pinned()
	if err = errors.Join(t.validate(), err); err != nil {
		return nil, fmt.Errorf("worker pool %q: %w", t.Name, err)
	}
	return &contract.Spec{
		Name:         t.Name,
		Contract:     "workers",
		Invariants:   t.invariants(),
		Waive:        t.Waive,
		Config:       []*contract.Field{size.Field},
		Pinned:       pinned,
		Ops:          allOps,
		Shutdown:     opShutdown,
		DrawConfig:   drawConfig,
		DrawSteps:    t.drawSteps,
		Declarations: t.declarations,
		Play:         t.play,
		StepCost:     2 * time.Microsecond,
	}, nil
}

func (t *Target) validate() error {
	switch {
	case t.New == nil:
		return errors.New("it needs a New function")
	case t.WhenFull < Block || t.WhenFull > Refuse:
		return fmt.Errorf("its WhenFull is %d, want Block, Queue or Refuse", t.WhenFull)
	case t.OnClose < Drain || t.OnClose > NoWait:
		return fmt.Errorf("its OnClose is %d, want Drain, Drop or NoWait", t.OnClose)
	case t.Slack < 0 || t.Slack > time.Hour:
		return fmt.Errorf("its Slack is %v, want 0 to 1h", t.Slack)
	}
	return nil
}

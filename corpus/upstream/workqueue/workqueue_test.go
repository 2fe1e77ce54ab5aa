package workqueue_test

import (
	"testing"
	"time"

	"k8s.io/client-go/util/workqueue"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/queuetest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

func opsOf(q workqueue.TypedInterface[string]) queuetest.Ops {
	return queuetest.Ops{Add: q.Add, Get: q.Get, Done: q.Done, Len: q.Len, ShutDown: q.ShutDown, ShutDownWithDrain: q.ShutDownWithDrain}
}

var plain = queuetest.Target{
	Name: "workqueue-plain",
	New:  func(queuetest.Config) (queuetest.Ops, error) { return opsOf(workqueue.NewTyped[string]()), nil },
}

var delaying = queuetest.Target{
	Name: "workqueue-delaying",
	New: func(queuetest.Config) (queuetest.Ops, error) {
		q := workqueue.NewTypedDelayingQueue[string]()
		ops := opsOf(q)
		ops.AddAfter = q.AddAfter
		return ops, nil
	},
	Slack: time.Nanosecond,
}

var rateLimiting = queuetest.Target{
	Name: "workqueue-rate-limiting",
	New: func(c queuetest.Config) (queuetest.Ops, error) {
		q := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](c.Backoff, time.Hour))
		ops := opsOf(q)
		ops.AddAfter, ops.AddRateLimited, ops.Forget = q.AddAfter, q.AddRateLimited, q.Forget
		return ops, nil
	},
}

func TestPlain(t *testing.T)        { props.Check(t, plain) }
func TestDelaying(t *testing.T)     { props.Check(t, delaying) }
func TestRateLimiting(t *testing.T) { props.Check(t, rateLimiting) }

func FuzzDelaying(f *testing.F) { fuzz.Check(f, delaying) }

// The findings show only under what the comment on ShutDownWithDrain promises. They take
// a few steps, so a short search will do.

func TestDrainingAll(t *testing.T) {
	target := plain
	target.Name, target.DrainWaits = "workqueue-draining-all", queuetest.ForAll
	props.Check(t, target, props.Effort(0.1))
}

func TestStoppingTwice(t *testing.T) {
	target := plain
	target.Name, target.SecondShutDown = "workqueue-stopping-twice", queuetest.EndsDrain
	props.Check(t, target, props.Effort(0.1))
}

func TestAPlantedFaultIsCaught(t *testing.T) {
	for invariant, plant := range map[string]func(faulty *queuetest.Ops, sound queuetest.Ops){
		"queue.not-early": func(faulty *queuetest.Ops, sound queuetest.Ops) {
			faulty.AddAfter = func(item string, d time.Duration) { sound.AddAfter(item, d-time.Nanosecond) }
		},
		"queue.no-lost-item": func(faulty *queuetest.Ops, _ queuetest.Ops) { faulty.Done = func(string) {} },
		"queue.drain-waits":  func(faulty *queuetest.Ops, sound queuetest.Ops) { faulty.ShutDownWithDrain = sound.ShutDown },
	} {
		t.Run(invariant, func(t *testing.T) {
			faulty := delaying
			faulty.New = func(c queuetest.Config) (queuetest.Ops, error) {
				ops, err := delaying.New(c)
				plant(&ops, ops)
				return ops, err
			}
			if result := props.Search(t, faulty, props.Until(invariant)).Result(invariant); result.Verdict != contract.Violated {
				t.Errorf("got %v, want it violated", result)
			}
		})
	}
}

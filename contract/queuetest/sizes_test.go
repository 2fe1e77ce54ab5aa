package queuetest_test

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/shakedown/shakedown/contract/queuetest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/props"
)

// waking is a queue for so many workers, whose shutdown reaches only the first few.
func waking(workers, few int) queuetest.Target {
	return queuetest.Target{
		Name: "sized", Configs: []queuetest.Config{{Workers: workers}}, KeepsDuplicates: true, NoLateAdds: true,
		New: func(c queuetest.Config) (queuetest.Ops, error) {
			ops, err := channel(c)
			var waiting atomic.Int64
			get := ops.Get
			ops.Get = func() (string, bool) {
				defer waiting.Add(-1)
				place := waiting.Add(1)
				item, shutDown := get()
				if shutDown && place > int64(few) {
					select {}
				}
				return item, shutDown
			}
			return ops, err
		},
	}
}

func TestEveryWorkerMustBeWokenAtEverySize(t *testing.T) {
	for workers := 1; workers <= 1000; workers *= 10 {
		if workers > 100 && !thorough.On() {
			break
		}
		t.Run(fmt.Sprint(workers), func(t *testing.T) {
			t.Parallel()
			wantBroken(t, waking(workers, workers-1), "queue.shutdown-wakes")
			for _, bug := range props.Search(t, waking(workers, workers), props.Effort(0.03)).Bugs() {
				t.Error(bug)
			}
		})
	}
}

package workertest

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
	whenFull := func(w WhenFull, givesUp string) {
		offer(t.WhenFull != w, fmt.Sprintf("WhenFull: workertest.%v,", w), givesUp, func(t *Target) { t.WhenFull = w })
	}
	// Whatever keeps to one OnClose keeps to those after it, so only they can help.
	onClose := func(c OnClose, givesUp string) {
		offer(t.OnClose < c, fmt.Sprintf("OnClose: workertest.%v,", c), givesUp, func(t *Target) { t.OnClose = c })
	}
	slack := func(d time.Duration, text string) {
		offer(t.Slack < d, "Slack: "+text+",", fmt.Sprintf("A task may wait for %v beside a free worker.", d), func(t *Target) { t.Slack = d })
	}
	whenFull(Queue, "A task that finds every worker busy need not be refused, and must be queued.")
	whenFull(Block, "A task that finds every worker busy may keep its caller waiting.")
	whenFull(Refuse, "A task that finds every worker busy may be refused, and must not keep its caller waiting.")
	slack(time.Second, "time.Second")
	offer(!t.NoLateSubmit, "NoLateSubmit: true,", "Submit is never called during Close or after it.", func(t *Target) { t.NoLateSubmit = true })
	onClose(Drop, "Close may drop the tasks that have not started.")
	onClose(NoWait, "Close need not wait for any task, and may drop those that have not started.")
	offer(t.SurvivesGoexit, "SurvivesGoexit: false,", "No task calls runtime.Goexit.", func(t *Target) { t.SurvivesGoexit = false })
	offer(t.RecoversPanic, "RecoversPanic: false,", "No task panics.", func(t *Target) { t.RecoversPanic = false })
	offer(t.StopsOnCancel, "StopsOnCancel: false,", "The pool's context is never cancelled.", func(t *Target) { t.StopsOnCancel = false })
	slack(10*time.Second, "10 * time.Second")
	return all
}

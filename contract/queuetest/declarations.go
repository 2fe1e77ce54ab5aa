package queuetest

import (
	"fmt"
	"time"

	"github.com/shakedown/shakedown/contract"
)

func (t *Target) declarations() (all []contract.Declaration) {
	offer := func(undeclared bool, line, givesUp string, set func(*Target)) {
		if undeclared {
			all = append(all, contract.Declare(*t, line, givesUp, set))
		}
	}
	offer(!t.KeepsDuplicates, "KeepsDuplicates: true,",
		"Duplicates need not be folded. Each must then be handed out.",
		func(t *Target) { t.KeepsDuplicates = true })
	offer(t.KeepsDuplicates, "KeepsDuplicates: false,",
		"Duplicates need not each be handed out. They must then be folded.",
		func(t *Target) { t.KeepsDuplicates = false })
	offer(!t.AddReplacesDelay, "AddReplacesDelay: true,",
		"An item that was ready before its delay ended need not be handed out again.",
		func(t *Target) { t.AddReplacesDelay = true })
	offer(t.SecondShutDown == EndsDrain, "SecondShutDown: queuetest.Allowed,",
		"ShutDown need not end a drain that is waiting.",
		func(t *Target) { t.SecondShutDown = Allowed })
	offer(t.DrainWaits == ForAll, "DrainWaits: queuetest.ForHeld,",
		"A drain need not wait for items that no worker has got.",
		func(t *Target) { t.DrainWaits = ForHeld })
	offer(!t.DropsOnShutDown, "DropsOnShutDown: true,",
		"Items that are ready at a shutdown may be lost.",
		func(t *Target) { t.DropsOnShutDown = true })
	offer(t.SecondShutDown != Forbidden, "SecondShutDown: queuetest.Forbidden,",
		"The queue is never shut down twice.",
		func(t *Target) { t.SecondShutDown = Forbidden })
	offer(!t.NoLateAdds, "NoLateAdds: true,",
		"No item is added as or after the queue shuts down.",
		func(t *Target) { t.NoLateAdds = true })
	offer(t.DrainWaits != ForNothing, "DrainWaits: queuetest.ForNothing,",
		"A drain may return while workers hold items.",
		func(t *Target) { t.DrainWaits = ForNothing })
	offer(!t.SharesItems, "SharesItems: true,",
		"Two workers may hold the same item at once.",
		func(t *Target) { t.SharesItems = true })
	for _, seconds := range []int{1, 5} {
		slack := time.Duration(seconds) * time.Second
		offer(t.Slack < slack, fmt.Sprintf("Slack: %d * time.Second,", seconds),
			fmt.Sprintf("A delay may end %v late, and a worker may wait as long beside a ready item.", slack),
			func(t *Target) { t.Slack = slack })
	}
	return all
}

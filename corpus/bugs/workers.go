package bugs

import (
	"context"
	"sync"

	"github.com/shakedown/shakedown/contract/workertest"
)

type crewFlaw int

const (
	crewOverbooks crewFlaw = iota
	crewChecksThenActs
	crewRetriesPanic
	crewForgetsSignal
	crewRefusesEarly
	crewRefusesWhenFull
	crewLosesWorker
	crewNeverShrinks
	crewGrowsSilently
	crewWaitsForDropped
	crewClosesEarly
	crewLeavesSubmitters
	crewAcceptsWhenClosed
	crewDoesNotRecover
	crewLocksTwice
	crewSpinsOnClose
	crewLeaksMonitor
)

func workers() []Specimen {
	specimen := func(name string, flaw crewFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "workers." + breaks, Target: workertest.Target{
			Name: name,
			New: func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
				return newCrew(c.Size, flaw), nil
			},
			RecoversPanic: true, SurvivesGoexit: true,
		}}
	}
	return []Specimen{
		specimen("overbooking-workers", crewOverbooks, "within-capacity", "It starts one worker more than its size."),
		specimen("racing-workers", crewChecksThenActs, "within-capacity", "It lets go of its lock between seeing room and taking it."),
		specimen("retrying-workers", crewRetriesPanic, "runs-once", "It runs a task again after a panic."),
		specimen("silent-workers", crewForgetsSignal, "no-stranded-task", "A task that panics frees its worker, but wakes no submitter."),
		specimen("timid-workers", crewRefusesEarly, "refuses-only-when-full", "It refuses the task that would take its last worker."),
		specimen("impatient-workers", crewRefusesWhenFull, "when-full", "It refuses when full, though it says that it blocks."),
		specimen("dwindling-workers", crewLosesWorker, "capacity-returns", "A task that calls Goexit takes its worker with it."),
		specimen("unshrinking-workers", crewNeverShrinks, "resize-limits", "It ignores a smaller size."),
		specimen("quietly-growing-workers", crewGrowsSilently, "resize-serves", "Growing wakes no submitter."),
		specimen("lingering-workers", crewWaitsForDropped, "close-returns", "Close waits for the tasks that it has just turned away."),
		specimen("hasty-workers", crewClosesEarly, "close-waits", "Close returns while tasks are running."),
		specimen("forgetful-workers", crewLeavesSubmitters, "stop-frees-submitters", "A submitter that wakes to a closed pool goes back to sleep."),
		specimen("swallowing-workers", crewAcceptsWhenClosed, "late-submit", "Once closed, it accepts tasks and drops them."),
		specimen("fragile-workers", crewDoesNotRecover, "no-crash", "It says that it recovers a task's panic, and does not."),
		specimen("locked-workers", crewLocksTwice, "no-deadlock", "Close calls Resize with the lock already held."),
		specimen("spinning-workers", crewSpinsOnClose, "no-spin", "Close busy-waits for the count of tasks to fall below zero."),
		specimen("leaking-workers", crewLeaksMonitor, "no-goroutine-leak", "Close does not stop its monitor."),
		{
			Flaw: "A task is counted only once its goroutine runs, so a Close straight after Submit misses it.", Breaks: "workers.close-waits",
			Target: workertest.Target{Name: "late-counting-group", New: newLateCountingGroup, NoLateSubmit: true},
		},
	}
}

func newLateCountingGroup(_ context.Context, c workertest.Config) (workertest.Ops, error) {
	var running sync.RWMutex
	slots := make(chan struct{}, c.Size)
	submit := func(task func()) error {
		slots <- struct{}{}
		go func() {
			running.RLock()
			defer running.RUnlock()
			task()
			<-slots
		}()
		return nil
	}
	wait := func() {
		running.Lock()
		defer running.Unlock()
	}
	return workertest.Ops{Submit: submit, Close: wait}, nil
}

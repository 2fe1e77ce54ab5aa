package bugs

import "github.com/shakedown/shakedown/contract/queuetest"

type lineFlaw int

const (
	lineForgetsDirty lineFlaw = iota
	lineChecksThenMarks
	lineStaysDirty
	lineDoesNotFold
	lineIgnoresHolder
	lineMarksLate
	lineRequeuesSilently
	lineWaitsOnce
	lineAddWaits
	lineCountsHeld
	lineTruncatesDelay
	lineKeepsLastDelay
	lineNeverForgets
	lineWakesOne
	lineAbandonsBacklog
	lineDrainsEarly
	lineDrainsSilently
	linePopsNothing
	lineLocksTwice
	lineSpinsOnShutDown
	lineLeaksMonitor
)

func queues() []Specimen {
	specimen := func(name string, flaw lineFlaw, breaks, description string) Specimen {
		return Specimen{Flaw: description, Breaks: "queue." + breaks, Target: queuetest.Target{
			Name: name,
			New:  func(c queuetest.Config) (queuetest.Ops, error) { return newLine(c.Backoff, flaw), nil },
		}}
	}
	return []Specimen{
		specimen("forgetful-queue", lineForgetsDirty, "no-lost-item", "It ignores an item that is added while a worker holds it."),
		specimen("racing-queue", lineChecksThenMarks, "no-lost-item", "Done lets go of its lock between seeing that the item was not added again and releasing it."),
		specimen("abandoning-queue", lineAbandonsBacklog, "no-lost-item", "Once shut down, it hands out nothing more, though it has not declared that."),
		specimen("echoing-queue", lineStaysDirty, "no-extra-item", "Get leaves the item marked as added, so Done queues it again."),
		specimen("repeating-queue", lineDoesNotFold, "folds-duplicates", "It counts the adds of an item, and hands it out once for each."),
		specimen("sharing-queue", lineIgnoresHolder, "one-worker-an-item", "It queues an item that a worker holds."),
		specimen("slowly-marking-queue", lineMarksLate, "one-worker-an-item", "Get lets go of its lock between taking an item and marking it as held."),
		specimen("silent-queue", lineRequeuesSilently, "no-stranded-worker", "Done queues an item again, but wakes no worker."),
		specimen("jumpy-queue", lineWaitsOnce, "stays-open", "Get waits only once, and takes an empty queue for one that has shut down."),
		specimen("blocking-queue", lineAddWaits, "calls-return", "Add waits until no worker holds the item."),
		specimen("padded-queue", lineCountsHeld, "len-counts", "Len counts the items that workers hold."),
		specimen("hasty-queue", lineTruncatesDelay, "not-early", "It rounds a delay down to a millisecond."),
		specimen("postponing-queue", lineKeepsLastDelay, "not-late", "The last delay of an item wins, and not the earliest."),
		specimen("grudging-queue", lineNeverForgets, "not-late", "Forget does not reset the item's backoff."),
		specimen("whispering-queue", lineWakesOne, "shutdown-wakes", "A shutdown wakes only one worker."),
		specimen("impatient-queue", lineDrainsEarly, "drain-waits", "A drain returns as soon as any worker is done."),
		specimen("lingering-queue", lineDrainsSilently, "drain-returns", "Done does not wake a drain."),
		specimen("fragile-queue", linePopsNothing, "no-crash", "A worker that a shutdown wakes takes the first item of an empty queue."),
		specimen("locked-queue", lineLocksTwice, "no-deadlock", "A shutdown calls Len with the lock already held."),
		specimen("spinning-queue", lineSpinsOnShutDown, "no-spin", "A shutdown busy-waits for the flag that it has just set to be cleared."),
		specimen("leaking-queue", lineLeaksMonitor, "no-goroutine-leak", "A shutdown does not stop its monitor."),
	}
}

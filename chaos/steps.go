package chaos

import (
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
)

const early, late, other = "early", "late", "other"

var (
	where  = contract.Choice("namespace", early, late, other)
	fresh  = contract.Choice("namespace", late, other, early) // for steps that make one
	length = contract.Duration("for", 2*time.Second, 0, time.Hour)
	delay  = contract.Duration("for", 5*time.Second, 0, 2*time.Minute)
	which  = contract.Int("which", 0, 0, 100) // from the newest, wrapping round
	many   = contract.Int("namespaces", 2, 1, 12)
	limit  = contract.Int("pods", 0, 0, 100)
	site   = contract.Site("at")
	skip   = contract.Int("skip", 0, 0, 20) // how many calls pass first
	times  = contract.Int("times", 1, 1, 6)
	when   = contract.Choice("when", "before", "after")
	kind   = contract.Choice("kind", apiFails, apiThrottles, apiLosesReply)
	back   = contract.Int("back", 1, 1, 20) // how many writes ago
	down   = contract.Duration("for", 30*time.Second, 0, 10*time.Minute)
	resume = contract.Choice("resume", "allowed", "expired")
)

const apiFails, apiThrottles, apiLosesReply = "500", "429", "reply-lost"

func step(name string, fields ...*contract.Field) *contract.Op {
	return &contract.Op{Name: name, Fields: fields}
}

func faultStep(name string, fields ...*contract.Field) *contract.Op {
	terse := len(fields) > 0 && (fields[0] == site.Field || fields[0].Kind == contract.KindInt)
	return &contract.Op{Name: name, Fields: fields, Fault: true, Terse: terse}
}

var (
	// opWork waits for its unit of work to end; opStartWork leaves it running.
	opWork      = step("work", where.Field)
	opSleep     = step("sleep", length.Field)
	opStartWork = &contract.Op{Name: "start-work", Fields: []*contract.Field{where.Field}, Races: true}
	opUpdate    = step("update", where.Field)
	// opSlowWork has the pods hold all work for a time. It is load and
	// not a fault: work may fail, but the cap on pods still applies.
	opSlowWork = step("slow-work", length.Field)

	// opBeforeStart, as the first step, has the traps that follow it set before the service is first started.
	opBeforeStart = step("before-start")

	// opCreate deletes the namespace first, if it is there.
	opCreate = faultStep("create-namespace", fresh.Field)
	opDelete = faultStep("delete-namespace", fresh.Field)
	// opStorm creates and deletes several namespaces at once, under load.
	opStorm = faultStep("storm", many.Field, length.Field)
	// opCycle creates and deletes namespaces one by one, and counts what each leaves behind.
	opCycle = faultStep("cycle-namespaces")

	// These set a trap for the next call at a site, or at any.
	opPanicOnEntry = faultStep("panic-on-entry", site.Field, skip.Field)
	opPanicAtWrite = faultStep("panic-at-write", site.Field, skip.Field)
	opPanicMidBody = faultStep("panic-mid-body", site.Field, skip.Field)
	opPanicInCall  = faultStep("panic-in-call", site.Field, skip.Field, when.Field)
	opPanicAtPoint = faultStep("panic-at-point", site.Field, skip.Field)
	opAPIError     = faultStep("api-error", site.Field, skip.Field, kind.Field, times.Field)
	opLoseReply    = faultStep("lose-reply", site.Field, skip.Field)
	opDelayReply   = faultStep("delay-reply", site.Field, skip.Field, delay.Field)
	opDuplicate    = faultStep("duplicate", site.Field, skip.Field)
	// These are for the next pod that is created.
	opSlowPod  = faultStep("slow-pod", delay.Field)
	opStuckPod = faultStep("stuck-pod")

	opLeave       = faultStep("leave", which.Field)
	opKillPod     = faultStep("kill-pod", which.Field)
	opQuota       = faultStep("quota", where.Field, limit.Field)
	opDropWatches = faultStep("drop-watches", resume.Field)
	opLagWatches  = faultStep("lag-watches", delay.Field)
	opRestart     = faultStep("restart")
	opOutage      = faultStep("api-outage", down.Field)

	// These are traps for a write: the service crashes, or someone else has written first.
	opCrash    = faultStep("crash", site.Field, skip.Field, when.Field)
	opConflict = faultStep("conflict", site.Field, skip.Field)
	// The site of these is a resource, such as "pods".
	opLagWatch     = faultStep("lag-watch", site.Field, delay.Field)
	opStaleRestart = faultStep("stale-restart", site.Field, back.Field, down.Field)
	opMissDeletion = faultStep("miss-deletion", site.Field, which.Field)
	// An object is one that the workload has made, and a child is one that the service has made.
	opDeleteObject = faultStep("delete-object", site.Field, which.Field)
	opRecreate     = faultStep("recreate-object", site.Field, which.Field)
	opDeleteChild  = faultStep("delete-child", site.Field, which.Field)
	opEditChild    = faultStep("edit-child", site.Field, which.Field)
	opRelabel      = faultStep("relabel-namespace", where.Field)

	// changes undo or replace what the workload has asked for.
	changes = []*contract.Op{opUpdate, opCreate, opDelete, opStorm, opDeleteObject, opRelabel}
	traps   = []*contract.Op{
		opPanicOnEntry, opPanicAtWrite, opPanicMidBody, opPanicInCall, opPanicAtPoint,
		opAPIError, opLoseReply, opDelayReply, opDuplicate, opCrash, opConflict,
	}
	// Stored fuzz inputs go by this order, so add only at the end.
	allOps = []*contract.Op{
		opWork, opSleep, opStartWork, opUpdate, opCreate, opDelete, opStorm, opCycle,
		opPanicOnEntry, opPanicAtWrite, opPanicMidBody, opPanicInCall, opPanicAtPoint, opAPIError, opLoseReply, opDelayReply, opDuplicate,
		opSlowPod, opStuckPod, opLeave, opKillPod, opQuota, opDropWatches, opLagWatches, opRestart, opSlowWork,
		opDeleteObject, opRelabel, opRecreate, opDeleteChild, opEditChild, opOutage, opCrash, opConflict, opLagWatch, opMissDeletion, opStaleRestart,
		opBeforeStart,
	}

	// These are not steps. Each is a trait that a service may lack, and that some invariant needs.
	opShutdown    = step("shutdown")
	hasPods       = step("pods")
	callsPods     = step("calls-to-pods")
	hasHandler    = step("handler")
	hasWrites     = step("writes")
	hasFinalizers = step("finalizers")
	// reconciles is for a service that is asked for all it does through the cluster.
	reconciles = step("reconciles")
)

func (w *world) do(s *contract.Step) {
	w.enterPhase(s)
	if s.Op == opWork || s.Op == opStartWork || slices.Contains(changes, s.Op) {
		w.record(*s)
	}
	switch args := s.Args; s.Op {
	case opWork:
		w.work(w.namespace(where.In(args)))
	case opBeforeStart:
	case opSleep:
		w.run.Sleep(length.In(args))
	case opStartWork:
		w.startWork(w.namespace(where.In(args)))
	case opUpdate:
		w.update(w.namespace(where.In(args)))
	case opSlowWork:
		w.locked(func() { w.slowed, w.slowUntil = true, max(w.slowUntil, w.run.Now()+length.In(args)) })
	case opCreate:
		w.replace(opCreate, fresh.In(args))
	case opDelete:
		w.replace(opDelete, fresh.In(args))
	case opStorm:
		w.storm(many.In(args), length.In(args))
	case opCycle:
		w.cycle()
	case opLeave:
		w.leave(which.In(args))
	case opKillPod:
		w.killPod(which.In(args))
	case opQuota:
		w.setQuota(w.namespace(where.In(args)), limit.In(args))
	case opDropWatches:
		if n := w.cluster.DropWatches(resume.In(args) == "expired"); n > 0 {
			w.fire(opDropWatches, 0, "%d watches are dropped", n)
		}
	case opLagWatches:
		if n := w.cluster.LagWatches(delay.In(args)); n > 0 {
			w.fire(opLagWatches, delay.In(args), "%d watches lag for %v", n, delay.In(args))
		}
	case opRestart:
		w.restart()
	case opOutage:
		w.outage(down.In(args))
	case opLagWatch:
		w.lagWatch(site.In(args), delay.In(args))
	case opStaleRestart:
		w.staleRestart(site.In(args), back.In(args), down.In(args))
	case opMissDeletion:
		w.missDeletion(s)
	case opDeleteObject:
		w.deleteObject(s)
	case opRecreate:
		w.recreate(s)
	case opDeleteChild:
		w.deleteChild(s)
	case opEditChild:
		w.editChild(s)
	case opRelabel:
		w.relabel(w.namespace(where.In(args)))
	default:
		w.arm(s)
	}
}

// declare tells the run what this service has turned out to offer.
func (w *world) declare() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.run.Offer(opUpdate, w.Update != nil)
	w.run.Offer(callsPods, len(w.served) > 0)
	w.run.Offer(opSlowWork, len(w.served) > 0)
	w.run.Offer(hasHandler, w.handles)
	w.run.Offer(hasWrites, w.serviceWriteCount > 0)
	w.run.Offer(hasFinalizers, w.finalizers)
	w.run.Offer(opShutdown, w.Main == nil)
	w.run.Offer(opRelabel, slices.Contains(w.watched, "namespaces"))
	w.run.Offer(hasPods, w.madePods && (len(w.served) > 0 || w.Pods != nil))
	for _, op := range []*contract.Op{reconciles, opStaleRestart, opDeleteChild, opEditChild} {
		w.run.Offer(op, w.declarative())
	}
	w.sawResources()
	w.sayWhatIsNotSwept()
	for _, op := range []*contract.Op{opSlowPod, opStuckPod, opKillPod, opQuota} {
		w.run.Offer(op, w.madePods)
	}
}

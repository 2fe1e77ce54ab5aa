package chaos

import (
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
	skip   = contract.Int("skip", 0, 0, 20) // so many calls pass first
	times  = contract.Int("times", 1, 1, 6)
	when   = contract.Choice("when", "before", "after")
	kind   = contract.Choice("kind", apiFails, apiThrottles, apiLosesReply)
	resume = contract.Choice("resume", "allowed", "expired")
)

const apiFails, apiThrottles, apiLosesReply = "500", "429", "reply-lost"

func step(name string, fields ...*contract.Field) *contract.Op {
	return &contract.Op{Name: name, Fields: fields}
}

func faulty(name string, fields ...*contract.Field) *contract.Op {
	terse := len(fields) > 0 && (fields[0] == site.Field || fields[0].Kind == contract.KindInt)
	return &contract.Op{Name: name, Fields: fields, Fault: true, Terse: terse}
}

var (
	// opWork waits for its unit of work to end; opStartWork leaves it running.
	opWork      = step("work", where.Field)
	opSleep     = step("sleep", length.Field)
	opStartWork = &contract.Op{Name: "start-work", Fields: []*contract.Field{where.Field}, Races: true}
	opUpdate    = step("update", where.Field)
	// opSlowWork has the pods hold all work until so long from now. It is load, and
	// no fault: work may fail, but the cap on pods still applies.
	opSlowWork = step("slow-work", length.Field)

	// opCreate deletes the namespace first, if it is there.
	opCreate = faulty("create-namespace", fresh.Field)
	opDelete = faulty("delete-namespace", fresh.Field)
	// opStorm creates and deletes several namespaces at once, under load.
	opStorm = faulty("storm", many.Field, length.Field)
	// opCycle does so slowly, one by one, and counts what each leaves behind.
	opCycle = faulty("cycle-namespaces")

	// These set a trap for the next call at a site, or at any.
	opPanicOnEntry = faulty("panic-on-entry", site.Field, skip.Field)
	opPanicAtWrite = faulty("panic-at-write", site.Field, skip.Field)
	opPanicMidBody = faulty("panic-mid-body", site.Field, skip.Field)
	opPanicInCall  = faulty("panic-in-call", site.Field, skip.Field, when.Field)
	opPanicAtPoint = faulty("panic-at-point", site.Field, skip.Field)
	opAPIError     = faulty("api-error", site.Field, skip.Field, kind.Field, times.Field)
	opLoseReply    = faulty("lose-reply", site.Field, skip.Field)
	opDelayReply   = faulty("delay-reply", site.Field, skip.Field, delay.Field)
	opDuplicate    = faulty("duplicate", site.Field, skip.Field)
	// These are for the next pod that is created.
	opSlowPod  = faulty("slow-pod", delay.Field)
	opStuckPod = faulty("stuck-pod")

	opLeave       = faulty("leave", which.Field)
	opKillPod     = faulty("kill-pod", which.Field)
	opQuota       = faulty("quota", where.Field, limit.Field)
	opDropWatches = faulty("drop-watches", resume.Field)
	opLagWatches  = faulty("lag-watches", delay.Field)
	opRestart     = faulty("restart")

	traps = []*contract.Op{
		opPanicOnEntry, opPanicAtWrite, opPanicMidBody, opPanicInCall, opPanicAtPoint,
		opAPIError, opLoseReply, opDelayReply, opDuplicate,
	}
	allOps = append(append([]*contract.Op{opWork, opSleep, opStartWork, opUpdate, opCreate, opDelete, opStorm, opCycle}, traps...),
		opSlowPod, opStuckPod, opLeave, opKillPod, opQuota, opDropWatches, opLagWatches, opRestart, opSlowWork)

	// These are no steps, but things that a service may lack.
	opShutdown = step("shutdown")
	hasPods    = step("pods")
	callsPods  = step("calls-to-pods")
	hasHandler = step("handler")
)

func (w *world) do(s *contract.Step) {
	switch args := s.Args; s.Op {
	case opWork:
		w.work(w.namespace(where.In(args)))
	case opSleep:
		w.run.Sleep(length.In(args))
	case opStartWork:
		w.startWork(w.namespace(where.In(args)))
	case opUpdate:
		w.update(w.namespace(where.In(args)))
	case opSlowWork:
		w.locked(func() { w.slowed, w.slowUntil = true, max(w.slowUntil, w.run.Now()+length.In(args)) })
	case opCreate:
		w.churn(opCreate, fresh.In(args))
	case opDelete:
		w.churn(opDelete, fresh.In(args))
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
	for _, op := range []*contract.Op{hasPods, opSlowPod, opStuckPod, opKillPod, opQuota} {
		w.run.Offer(op, w.madePods)
	}
}

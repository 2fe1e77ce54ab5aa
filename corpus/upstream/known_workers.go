package main

const (
	ants = "github.com/panjf2000/ants/v2"
	pond = "github.com/alitto/pond"
)

var workerBugs = []bug{
	{
		what: "a task's panic strands a waiter", reference: "ants#146",
		module: ants, buggy: "v2.4.3", fixed: "v2.4.4",
		pkg: "./ants", test: "TestBlocking", invariant: "workers.no-stranded-task",
	},
	{
		what: "parallel submits pass the capacity", reference: "ants#374",
		module: ants, buggy: "v2.11.3", fixed: "v2.11.4",
		pkg: "./ants", test: "TestBlocking", invariant: "workers.within-capacity",
		stress: "TestStressSubmitsPassTheCapacity",
	},
	{
		what: "stop hangs after the pool's context is cancelled", reference: "pond#62",
		module: pond, buggy: "v1.8.3", fixed: "v1.9.2",
		pkg: "./pond", test: "TestPool", invariant: "workers.close-returns",
	},
	{
		what: "a Submit that races Close sends on a closed channel", reference: "workerpool Submit",
		module: "github.com/cilium/workerpool", buggy: "v1.1.2", fixed: "v1.1.3",
		pkg: "./cilium", test: "TestPool", invariant: "workers.late-submit",
		stress: "TestStressSubmitDuringClose",
	},
	{
		what: "a Submit misses the signal of a worker that dies", reference: "ants dying worker",
		module: ants, buggy: "v2.12.1",
		pkg: "./ants", test: "TestBlocking", invariant: "workers.no-stranded-task",
		stress: "TestStressSubmitMissesADyingWorker",
	},
	{
		what: "a Submit misses the signal that the pool has grown", reference: "ants Tune",
		module: ants, buggy: "v2.12.1",
		pkg: "./ants", test: "TestBlocking", invariant: "workers.resize-serves",
		stress: "TestStressSubmitMissesATune",
	},
	{
		what: "a Submit that races the stop makes it panic", reference: "pond StopAndWait",
		module: pond, buggy: "v1.9.2",
		pkg: "./pond", test: "TestPool", invariant: "workers.no-crash",
		stress: "TestStressSubmitPanicsStop",
	},
	{
		what: "a worker that has left the count runs a task", reference: "pond idle worker",
		module: pond, buggy: "v1.9.2",
		pkg: "./pond", test: "TestPool", invariant: "workers.within-capacity",
		stress: "TestStressARetiredWorkerRunsATask",
	},
}

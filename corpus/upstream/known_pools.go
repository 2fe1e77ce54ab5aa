package main

var poolBugs = []bug{
	{
		what: "the first waiter cancels, and the next, which fits, is left", reference: "golang/sync#10",
		module: "golang.org/x/sync", buggy: "v0.0.0-20190423024810-112230192c58", fixed: "v0.0.0-20200317015054-43a5402ce75a",
		pkg: "./semaphore", test: "TestSemaphore", invariant: "pool.no-stranded-waiter",
		stress: "TestStressTheFirstWaiterCancels",
	},
	{
		what: "a failed constructor strands a waiter", reference: "puddle 513cb84",
		module: "github.com/jackc/puddle", buggy: "v1.1.2", fixed: "v1.1.3",
		pkg: "./puddle", test: "TestPool", invariant: "pool.no-stranded-waiter",
	},
	{
		what: "Close during a pre-warm leaves a mutex locked", reference: "puddle aa0e8cd",
		module: "github.com/jackc/puddle", buggy: "v1.1.3", fixed: "v1.1.4",
		pkg: "./puddle", test: "TestPool", invariant: "pool.no-deadlock",
		stress: "TestStressCloseDuringCreateResource",
	},
	{
		what: "a pre-warm that races Close makes it panic", reference: "puddle CreateResource",
		module: "github.com/jackc/puddle", buggy: "v1.3.0",
		pkg: "./puddle", test: "TestPool", invariant: "pool.no-crash",
		stress: "TestStressCreateResourcePanicsClose",
	},
	{
		what: "Close deadlocks with the evictor's slow create", reference: "go-commons-pool#57",
		module: "github.com/jolestar/go-commons-pool/v2", buggy: "v2.1.1", fixed: "v2.1.2",
		pkg: "./commonspool", test: "TestPool", invariant: "pool.no-deadlock",
	},
	{
		what: "a release just before a waiter queues wakes no one", reference: "fasthttp AcquireConn",
		module: "github.com/valyala/fasthttp", buggy: "v1.70.0", fixed: "v1.75.0",
		pkg: "./fasthttp", test: "TestAcquireConn", invariant: "pool.no-stranded-waiter",
		stress: "TestStressReleaseBeforeTheWaiterQueues",
	},
}

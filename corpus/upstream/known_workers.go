package main

const ants = "github.com/panjf2000/ants/v2"

var workerBugs = []bug{
	{
		what: "a task's panic strands a waiter", reference: "ants#146",
		module: ants, buggy: "v2.4.3", fixed: "v2.4.4",
		pkg: "./ants", test: "TestBlocking", invariant: "workers.no-stranded-task",
	},
	{
		what: "parallel submits pass the capacity", reference: "ants#374",
		module: ants, buggy: "v2.11.3", fixed: "v2.11.4",
		pkg: "./ants", test: "TestBlocking", invariant: "workers.within-capacity", race: true,
	},
	{
		what: "stop hangs after the pool's context is cancelled", reference: "pond#62",
		module: "github.com/alitto/pond", buggy: "v1.8.3", fixed: "v1.9.2",
		pkg: "./pond", test: "TestPool", invariant: "workers.close-returns",
	},
}

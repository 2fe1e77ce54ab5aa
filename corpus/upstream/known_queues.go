package main

const clientGo = "k8s.io/client-go"

var queueBugs = []bug{
	{
		what: "a drain returns with items still queued", reference: "workqueue drain",
		module: clientGo, buggy: "v0.37.2",
		pkg: "./workqueue", test: "TestDrainingAll", invariant: "queue.drain-waits",
	},
	{
		what: "the last Done wakes only one of two drains", reference: "workqueue two drains",
		module: clientGo, buggy: "v0.37.2",
		pkg: "./workqueue", test: "TestStoppingTwice", invariant: "queue.drain-returns",
	},
}

package main

var backoffBugs = []bug{
	{
		what: "the delay overflows to negative", reference: "go-retry#13",
		module: "github.com/sethvargo/go-retry", buggy: "v0.2.2", fixed: "v0.2.3",
		pkg: "./goretry", test: "TestRetry", invariant: "backoff.within-bounds",
	},
	{
		what: "waits past its budget", reference: "backoff#95",
		module: "github.com/cenkalti/backoff/v4", buggy: "v4.0.1", fixed: "v4.0.2",
		pkg: "./cenkalti4", test: "TestNext", invariant: "backoff.within-budget",
	},
}

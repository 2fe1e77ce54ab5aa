package main

var runnerBugs = []bug{
	{
		what: "with Recover and SkipIfStillRunning, one panic stops the job for good", reference: "cron#366",
		module: "github.com/robfig/cron/v3", buggy: "v3.0.1", fixed: "v3.0.2-0.20210106135023-bc59245fe10e",
		pkg: "./cron", test: "TestJob", invariant: "runner.survives-panic",
	},
}

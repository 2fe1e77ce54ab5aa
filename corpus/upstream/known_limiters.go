package main

const (
	xtime      = "golang.org/x/time"
	xtimeDrift = "v0.0.0-20210220033141-f8bda1e9f3ba"
)

var limiterBugs = []bug{
	{
		what: "with a float32 rate, refuses for good after many periods", reference: "kubernetes#103286",
		module: xtime, buggy: xtimeDrift, fixed: "v0.0.0-20210723032227-1f47c861a9ac",
		pkg: "./xtime", test: "TestFloat32", invariant: "limiter.no-drift",
	},
	{
		what: "a fresh bucket refuses, at some odd rates", reference: "go#34861",
		module: xtime, buggy: "v0.0.0-20190308202827-9d24e82272b4", fixed: "v0.0.0-20191024005414-555d28b269f0",
		pkg: "./xtime", test: "TestLimiter", invariant: "limiter.starts-full",
	},
	{
		what: "rate 0 admits everything", reference: "go#39984",
		module: xtime, buggy: "v0.0.0-20210723032227-1f47c861a9ac", fixed: "v0.0.0-20211116232009-f0f3c7e86c11",
		pkg: "./xtime", test: "TestLimiter", invariant: "limiter.within-rate",
	},
	{
		what: "use at rate 0 destroys the burst", reference: "go#68541",
		module: xtime, buggy: "v0.6.0", fixed: "v0.7.0",
		pkg: "./xtime", test: "TestLimiter", invariant: "limiter.admits-when-owed",
	},
	{
		what: "out-of-order timestamps mint tokens", reference: "go#65508",
		module: xtime, buggy: "v0.16.0",
		pkg: "./xtime", test: "TestStaleClock", invariant: "limiter.stale-clock",
	},
	{
		what: "unlimited after idling, if the clock ticks between calls", reference: "ratelimit#119",
		module: "go.uber.org/ratelimit", buggy: "v0.3.0", fixed: "v0.3.1",
		pkg: "./uber", test: "TestPacer", invariant: "limiter.within-rate",
	},
	{
		what: "parallel requests pass the limit", reference: "httprate Handler",
		module: "github.com/go-chi/httprate", buggy: "v0.7.1", fixed: "v0.7.2",
		pkg: "./httprate", test: "TestLimiter", invariant: "limiter.within-rate",
		stress: "TestStressRequestsPassTheLimit",
	},
	{
		what: "at a high rate, a new window gets only part of its tokens", reference: "go-limiter availableTokens",
		module: "github.com/sethvargo/go-limiter", buggy: "v0.7.1", fixed: "v0.7.2",
		pkg: "./golimiter", test: "TestLimiter", invariant: "limiter.admits-when-owed",
	},
}

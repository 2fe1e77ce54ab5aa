package cron_test

import (
	"context"
	"testing"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/runnertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var job = runnertest.Target{
	Name: "cron", RecoversPanic: true, Resolution: time.Second,
	New: func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
		jobs := cron.New(cron.WithChain(cron.Recover(cron.DiscardLogger), cron.SkipIfStillRunning(cron.DiscardLogger)))
		jobs.Schedule(cron.Every(c.Max), cron.FuncJob(func() { _ = fn() }))
		return runnertest.Ops{Loop: func(ctx context.Context) {
			jobs.Start()
			<-ctx.Done()
			<-jobs.Stop().Done()
		}}, nil
	},
}

func TestJob(t *testing.T) { props.Check(t, job) }

func FuzzJob(f *testing.F) { fuzz.Check(f, job) }

func TestALongerPeriodFails(t *testing.T) {
	faulty := job
	faulty.New = func(c runnertest.Config, fn func() error) (runnertest.Ops, error) {
		c.Max += time.Second
		return job.New(c, fn)
	}
	const breaks = "runner.max-gap"
	if got := props.Search(t, faulty, props.Until(breaks)).Result(breaks); got.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", got)
	}
}

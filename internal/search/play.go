package search

import (
	"errors"
	"slices"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/worker"
)

// A player is where a search's scenarios are played.
type player struct {
	worker worker.Worker
	// local plays in this process. It is the worker of a search that is in process.
	local *worker.Local
	// stock, if set, says why the worker has no scheduler.
	stock string
}

func (s *search) chooseWorker() {
	var program worker.Program
	switch {
	case s.InProcess:
		s.local.WatchTest()
		s.worker, s.stock = s.local, worker.Self("it is in the test's own process; see runner flags").Stock
		return
	case s.Stock != "" || s.List || s.Target != "" && s.Target != s.plan.Name:
		program = worker.Self(s.Stock)
	default:
		program = worker.Scheduled()
	}
	s.worker, s.stock = worker.NewProcess(program, s.call, s.plan), program.Stock
	s.began = time.Now() // building it is no part of the search
}

func (s *search) playOptions() play.Options {
	spins := func(b *bug) bool { return b.finding(s.plan.NoSpin.Name) != nil }
	return play.Options{Hasty: slices.ContainsFunc(s.bugs, spins)}
}

// playDraw has the draw played, and counts its checks.
func (s *search) playDraw(d *draw) {
	if s.Generators != nil {
		s.fail(s.Generators.Err())
	}
	if d.batch == nil {
		d.outcome = s.play(d.scenario, d.opts)
	} else {
		s.playBatch(d)
	}
	if d.outcome == nil {
		return
	}
	if d.outcome.Schedule.IsZero() {
		d.outcome.Schedule = d.scenario.Schedule // a worker that died has not said
	}
	if d.outcome.Stall != nil && d.outcome.Skimmed && s.stock != "" {
		// Played with care, the contract may prove that the stall is a hang.
		s.hasStalled, d.opts.Skim, d.opts.Allowance = true, false, worker.MaxAllowance
		d.outcome = s.play(d.scenario, d.opts)
	}
	s.count(d.outcome)
}

// playBatch also moves the batch on to the first scenario that it has not played.
func (s *search) playBatch(d *draw) {
	resp := s.do(worker.Request{Options: d.opts, Batch: *d.batch})
	s.tally.Merge(&resp.Tally)
	s.cpu, s.slowestBatch = s.cpu+resp.CPU, max(s.slowestBatch, resp.CPU)
	if resp.Outcome != nil {
		// A worker that has died cannot send the scenario, so it is drawn again from its number.
		d.outcome, d.batch.From = resp.Outcome, resp.Next-1
		s.fail(s.Strategy(s.plan, d.batch.Draw, func(scenario contract.Scenario) bool {
			d.scenario = scenario
			return false
		}))
	}
	d.batch.From = resp.Next
}

// play runs one scenario. After an error, which ends the search, nothing fails.
func (s *search) play(scenario contract.Scenario, opts play.Options) *play.Outcome {
	if out := s.retry(scenario, worker.Retries{}, opts).Outcome; out != nil {
		return out
	}
	return &play.Outcome{Refusal: "the search has ended"}
}

// retry runs one scenario under one schedule after another, until it fails.
func (s *search) retry(scenario contract.Scenario, again worker.Retries, opts play.Options) worker.Response {
	resp := s.do(worker.Request{Options: opts, Scenario: new(corpus.Encode(scenario)), Retries: again})
	if resp.Outcome != nil {
		s.replayed += resp.Tally.Work + resp.Outcome.Work + roundTrip
	}
	return resp
}

func (s *search) do(req worker.Request) worker.Response {
	if s.halted() {
		return worker.Response{}
	}
	if s.hintTrial != nil {
		req.Lines = s.hintTrial.lines
	}
	resp := s.worker.Do(req)
	if s.InProcess && resp.Outcome != nil && resp.Outcome.Spinning {
		s.spinners++
		if s.halted() {
			s.doubt = "goroutines that spin cannot be stopped in process, so the search ended early"
		}
	}
	if resp.Error != "" {
		s.fail(errors.New(resp.Error))
	}
	return resp
}

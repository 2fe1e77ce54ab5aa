package drive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/shakedown/shakedown/cmd/runner/internal/progress"
	"github.com/shakedown/shakedown/internal/results"
	"github.com/shakedown/shakedown/internal/settings"
	"github.com/shakedown/shakedown/internal/text/human"
	"github.com/shakedown/shakedown/report"
)

const (
	// minShare is the least that a target gets, however late it starts.
	minShare = 250 * time.Millisecond
	// grace is how long a test may outlast its share, for set-up and shrinking.
	grace = 10 * time.Minute

	pollEvery = 200 * time.Millisecond
	saveEvery = 2 * time.Second
)

// A search runs the jobs of a [Check], and keeps the user and the report current.
type search struct {
	Check
	driver *driver
	jobs   []job
	// runnable holds the indexes of the jobs that can be run, and fuzzed the indexes of
	// the jobs among them that Go's fuzzer drives.
	runnable, fuzzed []int
	start            time.Time
	// head is the report, less its targets and results.
	head report.Report
	// staged holds the directory of the baseline's scenarios for each package.
	staged map[string]string
	// round counts from 0, and earlier holds what each job found before it.
	round   int
	earlier []*report.Report

	mu        sync.Mutex
	reports   []*report.Report // the latest of each job
	exhausted map[int]bool     // the jobs that more time would not help
	running   []int
	done      int
	saved     time.Time
	unsaved   bool // the user has been told that saving fails
}

func newSearch(c Check, d *driver, jobs []job) *search {
	s := &search{Check: c, driver: d, jobs: jobs, start: time.Now(), earlier: make([]*report.Report, len(jobs)), exhausted: map[int]bool{}}
	for i, j := range jobs {
		s.reports = append(s.reports, &report.Report{Targets: []report.Target{j.target}})
		switch {
		case j.target.Error != "":
		case j.fuzzed():
			s.fuzzed = append(s.fuzzed, i)
		default:
			s.runnable = append(s.runnable, i)
		}
	}
	// The fuzzers go last: they can use whatever time is left over.
	s.runnable = append(s.runnable, s.fuzzed...)
	return s
}

func (s *search) run(ctx context.Context) *report.Report {
	if n := len(s.runnable); n > 0 && ctx.Err() == nil {
		work := "a fixed amount of work each"
		if s.Budget > 0 {
			work = "for " + human.Duration(s.Budget) + " in all"
		}
		if s.Shard.Count > 0 {
			work += fmt.Sprintf(", shard %d/%d", s.Shard.Index, s.Shard.Count)
		}
		s.Display.Log("searching %s, %d at a time, %s, seed %d", human.Quantity(int64(n), "target"), min(n, cores()), work, s.Seed)
	}
	s.rounds(ctx)
	r := s.report()
	r.Partial = ctx.Err() != nil
	return r
}

// share returns the time for the next of the targets that are waiting: what is
// left of the budget, over the turns that they need on these cores. So time that
// one target leaves unused, or overruns, is spread over the rest.
func share(budget, spent time.Duration, waiting, cores int) time.Duration {
	if budget == 0 {
		return 0
	}
	turns := (waiting + cores - 1) / cores
	return max((budget-spent)/time.Duration(turns), minShare)
}

// trial sets job i up to run for its share of the budget, which is 0 if there is none.
// Cores that no other job or fuzzer wants search it with further seeds.
func (s *search) trial(i int, budget time.Duration) (trial, error) {
	size := 1
	if jobs := len(s.runnable); budget > 0 && len(s.fuzzed) == 0 {
		size = workers(slices.Index(s.runnable, i), jobs, jobs, cores())
	}
	members := make(team, size)
	for n := range members {
		var err error
		if members[n], err = s.seedTrial(i, n, budget); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// seedTrial sets up the nth member of the team of job i.
func (s *search) seedTrial(i, n int, budget time.Duration) (trial, error) {
	j := s.jobs[i]
	env := []string{settings.Target + "=" + j.target.Name, seedSetting(s.Shard.seed(s.Seed, s.round) + int64(n)*teamStride)}
	if dir := s.staged[j.target.Package]; dir != "" && s.round == 0 && n == 0 {
		env = append(env, settings.Baseline+"="+dir)
	}
	if budget > 0 {
		env = append(env, settings.Budget+"="+budget.String())
	}
	var f fuzzing
	if n := slices.Index(s.fuzzed, i); n >= 0 {
		f = fuzzing{cmp.Or(budget, defaultFuzzTime), workers(n, len(s.fuzzed), len(s.runnable), cores()), s.FuzzCache}
	}
	if j.target.Contract == results.GoFuzz {
		return &ordinary{job: j, fuzzing: f, driver: s.driver, began: time.Now()}, nil
	}
	inv, err := s.driver.invocation(j.bin, j.target.Test, max(budget, budget+grace), env...)
	if err != nil {
		return nil, err
	}
	if j.fuzzed() {
		inv.fuzz(f)
	}
	return checked{inv, j.target}, nil
}

func (s *search) runJob(ctx context.Context, i int, budget time.Duration) {
	t, err := s.trial(i, budget)
	if err != nil {
		s.finish(i, unrunnable(s.jobs[i].target, err), true)
		return
	}
	s.begin(i)
	began := time.Now()
	ended := make(chan *report.Report)
	go func() { ended <- t.run(ctx) }()
	for tick := time.Tick(pollEvery); ; {
		select {
		case <-tick:
			s.update(i, t.soFar())
		case r := <-ended:
			if ctx.Err() != nil {
				s.update(i, t.soFar())
			} else {
				// A fuzzer ends at its first violation, and would again in every round.
				s.finish(i, r, time.Since(began) < budget/2)
			}
			return
		}
	}
}

func (s *search) begin(i int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = append(s.running, i)
	s.show()
}

// update takes in what job i has reported so far, if anything.
func (s *search) update(i int, r *report.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r != nil {
		known := violated(s.reports[i])
		r = s.withEarlier(i, r)
		s.reports[i] = r
		for _, name := range violated(r) {
			if r.Partial && !slices.Contains(known, name) {
				s.Display.Log("%s: %s is violated; the search goes on", r.Targets[0].Name, name)
				s.saved = time.Time{}
			}
		}
	}
	if time.Since(s.saved) >= saveEvery {
		s.save()
	}
	s.show()
}

func (s *search) finish(i int, r *report.Report, early bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	repeats := s.ownSeed(i, r)
	r = s.withEarlier(i, r)
	s.reports[i], s.exhausted[i] = r, early || repeats || r.Targets[0].Error != ""
	s.running = slices.DeleteFunc(s.running, func(other int) bool { return other == i })
	s.done++
	s.show()
	var round string
	if s.round > 0 {
		round = fmt.Sprintf("round %d, ", s.round+1)
	}
	s.Display.Log("[%s%d/%d] %s: %s", round, s.done, len(s.runnable), s.jobs[i].label(), outcome(r))
	s.save()
}

// save keeps the report on disk current. A disk that is full for a while is no
// reason to end a night's search.
func (s *search) save() {
	err := s.Save(s.report())
	if err != nil && !s.unsaved {
		s.warnUnsaved(err)
	}
	s.saved, s.unsaved = time.Now(), err != nil
}

func (s *search) report() *report.Report {
	all := new(s.head)
	for _, r := range s.reports {
		join(all, r)
	}
	return all
}

func (s *search) show() {
	spent := time.Since(s.start)
	fraction, clock := float64(s.done)/float64(len(s.runnable)), human.Duration(spent.Truncate(time.Second))
	if s.Budget > 0 {
		fraction, clock = float64(spent)/float64(s.Budget), clock+" of "+human.Duration(s.Budget)
	}
	lines := []string{fmt.Sprintf("%s %s, %d of %d targets done", progress.Bar(fraction), clock, s.done, len(s.runnable))}
	for _, i := range s.running {
		t := s.reports[i].Targets[0]
		line := fmt.Sprintf("  %s: %s", s.jobs[i].label(), results.Tried(t.Contract, t.Scenarios))
		if t.Simulated > 0 {
			line += ", the longest " + human.Roughly(t.Simulated)
		}
		if n := len(violated(s.reports[i])); n > 0 {
			line += fmt.Sprintf(", %d violated", n)
		}
		lines = append(lines, line)
	}
	s.Display.Status(lines...)
}

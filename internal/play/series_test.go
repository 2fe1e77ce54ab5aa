package play_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/sched"
)

var (
	opSkip   = &contract.Op{Name: "skip"}
	opFail   = &contract.Op{Name: "fail"}
	opSettle = &contract.Op{Name: "settle"}
	opDoze   = &contract.Op{Name: "doze"}  // behind the run's back
	opSpawn  = &contract.Op{Name: "spawn"} // likewise
	opArm    = &contract.Op{Name: "arm"}   // a timer that leaks a goroutine
	opClose  = &contract.Op{Name: "close"}

	fresh = &contract.Invariant{Name: "toy.fresh", Guarantee: "Each scenario starts at the start of time."}
)

func toy(t *testing.T) *play.Plan {
	t.Helper()
	plan, err := play.NewPlan(&contract.Spec{
		Name: "toy", Contract: "toy", Invariants: []*contract.Invariant{fresh}, Shutdown: opClose,
		Ops: []*contract.Op{opSkip, opFail, opSettle, opDoze, opSpawn, opArm, opClose},
		Play: func(r contract.Run) {
			r.Check(fresh, r.Now() == 0 && time.Now().Equal(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)), "it is %v", time.Now())
			for step := range r.Steps() {
				map[*contract.Op]func(){
					opSkip:   func() { r.Skip(time.Hour) },
					opFail:   func() { r.Fail(fresh, "on purpose") },
					opSettle: r.Settle,
					opDoze:   func() { time.Sleep(time.Second) },
					opSpawn:  func() { go time.Sleep(time.Hour) },
					opArm:    func() { time.AfterFunc(time.Second, func() { time.Sleep(time.Hour) }) },
					opClose:  r.Closed,
				}[step.Op]()
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// series has a scenario for each op, which skips an hour first.
func series(ops ...*contract.Op) play.Series {
	s := play.Series{Work: time.Second}
	for _, op := range ops {
		s.Scenarios = append(s.Scenarios, contract.Scenario{Steps: []contract.Step{opSkip.With(), op.With()}})
	}
	return s
}

var opts = play.Options{Allowance: time.Second}

func TestSharingABubbleChangesNoCount(t *testing.T) {
	plan, s := toy(t), series(opSkip, opSkip, opSkip)
	if sched.On() {
		s = series(opSettle, opClose, opDoze)
	}
	var want play.Tally
	for _, scenario := range s.Scenarios {
		want.Add(plan, new(plan.Run(t, scenario, opts)))
	}
	var started []int
	s.Starting = func(i int) { started = append(started, i) }
	got := plan.RunSeries(t, s, opts)
	got.Earlier.Add(plan, &got.Last)
	if diff := cmp.Diff(want, got.Earlier); diff != "" || !slices.Equal(started, []int{0, 1, 2}) {
		t.Errorf("started %v, and counted (-alone +shared):\n%s", started, diff)
	}
}

func TestASeriesEndsWhenAScenarioLeavesSomething(t *testing.T) {
	traces := []*contract.Op{opFail, opSpawn, opArm}
	if !sched.On() { // its clock cannot be put back, and its timers cannot be seen
		traces = []*contract.Op{opFail, opSpawn, opClose, opSettle, opDoze}
	}
	for _, op := range traces {
		got := toy(t).RunSeries(t, series(opSkip, op, opSkip), opts)
		if got.Count != 2 || got.Earlier.Scenarios != 1 {
			t.Errorf("%s: played %d, want it to be the second and last", op.Name, got.Count)
		}
		var want []play.Finding
		if op == opFail {
			want = []play.Finding{{Invariant: fresh.Name, Message: "on purpose", At: time.Hour, Step: 2}}
		}
		if diff := cmp.Diff(want, got.Last.Findings); diff != "" {
			t.Errorf("%s: findings (-want +got):\n%s", op.Name, diff)
		}
	}
}

func TestAShutDownCountsOnlyForItsOwnScenario(t *testing.T) {
	if !sched.On() {
		t.Skip("on the stock runtime a shutdown ends the series")
	}
	got := toy(t).RunSeries(t, series(opClose, opSpawn), opts)
	if got.Count != 2 || len(got.Last.Findings) > 0 {
		t.Errorf("played %d and found %v, want 2 and no leak, as the second was not shut down", got.Count, got.Last.Findings)
	}
}

func TestAScheduleGivesTheSameOrderAnywhereInASeries(t *testing.T) {
	if !sched.On() {
		t.Skip("it needs the scheduler")
	}
	plan := toy(t)
	var orders [][]int
	plan.Play = func(r contract.Run) {
		var order []int
		for i := range 4 {
			r.Go(func() { order = append(order, i) })
		}
		r.Settle()
		orders = append(orders, order)
	}
	for _, strategy := range []contract.Strategy{contract.Sites, contract.POS, contract.PCT} {
		for seed := range uint32(10) {
			orders = nil
			s := contract.Scenario{Schedule: contract.Schedule{Strategy: strategy, Seed: seed}}
			plan.RunSeries(t, play.Series{Scenarios: []contract.Scenario{s, s}, Work: time.Second}, opts)
			if len(orders) != 2 || !slices.Equal(orders[0], orders[1]) {
				t.Errorf("%s %d: the orders are %v, want the same twice", strategy, seed, orders)
			}
		}
	}
}

func TestAnEarlierScenariosTimerIsNotBlamed(t *testing.T) {
	if got := toy(t).RunSeries(t, series(opArm, opClose), opts); len(got.Last.Findings) > 0 {
		t.Errorf("played %d and found %v, want nothing", got.Count, got.Last.Findings)
	}
	own := contract.Scenario{Steps: []contract.Step{opArm.With(), opClose.With()}}
	if out := toy(t).Run(t, own, opts); out.Finding("toy.no-goroutine-leak") == nil {
		t.Errorf("found %v in the scenario that armed the timer, want a leak", out.Findings)
	}
}

func TestARaceOfNothingThatIsOfferedIsNotPlayed(t *testing.T) {
	plan, played := toy(t), 0
	plan.Play = func(r contract.Run) {
		r.Offer(opFail, false)
		for range r.Steps() {
			played++
		}
	}
	plan.Run(t, contract.Scenario{Steps: []contract.Step{contract.Together(opFail.With(), opFail.With()), opSkip.With()}}, opts)
	if played != 1 {
		t.Errorf("%d steps were played, want only the second", played)
	}
}

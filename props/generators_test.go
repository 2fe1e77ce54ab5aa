package props_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/gen"
	"golang.org/x/time/rate"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/internal/reference"
	"github.com/shakedown/shakedown/props"
)

var (
	level  = contract.Int("level", 0, 0, 1_000_000)
	amount = contract.Int("amount", 0, 0, 1_000_000)
	opAdd  = &contract.Op{Name: "add", Fields: []*contract.Field{amount.Field}}
	opIdle = &contract.Op{Name: "idle"}
	sound  = &contract.Invariant{Name: "toy.sound", Guarantee: "It is sound."}
)

// toy breaks its one invariant at each add that breaks says so of.
func toy(breaks func(level, amount int) bool) *contract.Spec {
	return &contract.Spec{
		Name: "toy", Contract: "toy", Config: []*contract.Field{level.Field}, Ops: []*contract.Op{opIdle, opAdd},
		Invariants: []*contract.Invariant{sound},
		Play: func(run contract.Run) {
			for step := range run.Steps() {
				if step.Op == opAdd {
					run.Check(sound, !breaks(level.In(run.Config()), amount.In(step.Args)), "it broke")
				}
			}
		},
	}
}

func levels(of gopter.Gen) props.Option {
	return props.Configs(gopter.DeriveGen(
		func(n int) contract.Args { return contract.Args{level.Is(n)} },
		level.In, of))
}

var brief = props.Effort(0.02)

func shrunk(t *testing.T, target contract.Target, invariant string, opts ...props.Option) string {
	t.Helper()
	v := props.Search(t, target, append(opts, brief, props.Until(invariant))...).Result(invariant).Violation
	if v == nil {
		return "nothing"
	}
	return fmt.Sprint(v.Config, ": ", strings.Join(v.Steps, "; "))
}

func TestOwnGeneratorsReachWhatTheContractDoesNot(t *testing.T) {
	target := toy(func(level, amount int) bool { return level/1000 == 777 && amount/1000 == 555 })
	if got := shrunk(t, target, sound.Name); got != "nothing" {
		t.Fatalf("the contract alone found %s, so this shows nothing", got)
	}
	got := shrunk(t, target, sound.Name, levels(gen.IntRange(776_500, 777_500)), props.Arg("add", "amount", gen.IntRange(554_500, 555_500)))
	if want := "level 777000: add 555000"; strings.ReplaceAll(got, ",", "") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoValueThatOwnGeneratorsRuleOutIsPlayed(t *testing.T) {
	odd := gen.IntRange(100, 999).SuchThat(func(n int) bool { return n%2 == 1 })
	own := []props.Option{levels(gen.OneConstOf(37, 91)), props.Arg("add", "amount", odd), brief}

	outside := toy(func(level, amount int) bool { return level != 37 && level != 91 || amount < 100 || amount%2 == 0 })
	if r := props.Search(t, outside, own...).Result(sound.Name); r.Verdict != contract.Held {
		t.Errorf("searching: got %v, want it held", r)
	}
	always := toy(func(level, _ int) bool { return level != 37 })
	var n int
	got := shrunk(t, always, sound.Name, own...)
	if _, err := fmt.Sscanf(got, "level 91: add %d", &n); err != nil || n < 100 || n%2 == 0 {
		t.Errorf("shrinking: got %s, want level 91 and one add of an odd amount from 100 up", got)
	}
}

// generous has a token too many from a burst of 300 up.
var generous = limitertest.Target{Name: "generous", New: func(c limitertest.Config) (limitertest.Ops, error) {
	if c.Every != 7*time.Second {
		return limitertest.Ops{}, errors.New("it was given an interval that the generator does not draw")
	}
	return limitertest.Ops{AllowN: rate.NewLimiter(rate.Limit(c.Rate), c.Burst+min(1, c.Burst/300)).AllowN}, nil
}}

func limiterConfigs(burst gopter.Gen) props.Option {
	return props.Configs(gen.Struct(reflect.TypeFor[limitertest.Config](), map[string]gopter.Gen{
		"Every": gen.Const(7 * time.Second), "Burst": burst,
	}))
}

func TestConfigsAreOfTheContractsOwnType(t *testing.T) {
	got := shrunk(t, generous, "limiter.within-rate", limiterConfigs(gen.IntRange(200, 900)))
	if want := "rate 1/7s, burst 300: "; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want it to begin %q", got, want)
	}
}

func TestASettingThatIsSeldomDrawnIsNotLeftOut(t *testing.T) {
	search := func(takes pooltest.Settings) (given bool, err error) {
		draws := 0
		seldom := gopter.Gen(func(*gopter.GenParameters) *gopter.GenResult {
			draws++
			return gopter.NewGenResult(pooltest.Config{Size: 2, MinIdle: min(1, draws/110)}, gopter.NoShrinker)
		})
		target := pooltest.Target{Name: "seldom", Takes: takes, New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
			given = given || c.MinIdle > 0
			return reference.Pool("", 0).New(c, h)
		}}
		_, err = props.Run(target, props.Configs(seldom), brief)
		return given, err
	}
	if _, err := search(pooltest.SizeOnly); err == nil || !strings.Contains(err.Error(), "min-idle") {
		t.Errorf("got the error %v, want one that names the setting", err)
	}
	if given, err := search(pooltest.MinIdle); err != nil || !given {
		t.Errorf("with the setting declared, got the error %v, and the pool was given it: %v", err, given)
	}
}

func TestAHintIsProvedWithTheSameGenerators(t *testing.T) {
	strict := toy(func(int, int) bool { return true })
	strict.Declarations = func() []contract.Declaration {
		return []contract.Declaration{{Line: "Lenient: true,", GivesUp: "Much.", Target: toy(func(level, amount int) bool { return level != 5 || amount != 7 })}}
	}
	r := props.Search(t, strict, levels(gen.Const(5)), props.Arg("add", "amount", gen.Const(7)), brief)
	if r.Targets[0].Hint == nil {
		t.Error("got no hint, though the line removes every violation that the generators can reach")
	}
}

func TestABadGeneratorIsNamed(t *testing.T) {
	correct, pinned := toy(func(int, int) bool { return false }), generous
	pinned.Configs = []limitertest.Config{{Every: time.Second, Burst: 1}}
	calls := 0
	late := gopter.Gen(func(*gopter.GenParameters) *gopter.GenResult {
		calls++
		return gopter.NewGenResult(min(0, 2000-calls), gopter.NoShrinker)
	})
	amounts := func(g gopter.Gen) []props.Option { return []props.Option{props.Arg("add", "amount", g)} }
	for _, tt := range []struct {
		target contract.Target
		opts   []props.Option
		want   string
	}{
		{correct, []props.Option{props.Arg("add", "n", gen.Int())}, `no such argument, only these: ("add", "amount")`},
		{correct, amounts(gen.Const("three")), `gave three: amount is "three"`},
		{correct, amounts(gen.Const(-1)), `gave -1: amount is "-1", want 0 to`},
		{correct, amounts(late), `gave -1: amount is "-1", want 0 to`},
		{correct, amounts(nil), "the generator is nil"},
		{correct, amounts(gen.Fail(reflect.TypeFor[int]())), "no value that passes its sieve"},
		{correct, amounts(func(*gopter.GenParameters) *gopter.GenResult { panic("oops") }), "the generator panicked: oops"},
		{correct, append(amounts(gen.Const(1)), amounts(gen.Const(2))...), "is given twice"},
		{correct, []props.Option{props.Configs(gen.Const(3))}, "its type is int, want contract.Args"},
		{generous, []props.Option{props.Configs(gen.Const(3))}, "its type is int, want limitertest.Config"},
		{generous, []props.Option{limiterConfigs(gen.Const(-4))}, "Burst:-4"},
		{pinned, []props.Option{limiterConfigs(gen.Const(1))}, "pins its configurations"},
	} {
		if _, err := props.Run(tt.target, append(tt.opts, brief)...); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("got the error %v, want one that says %q", err, tt.want)
		}
	}
}

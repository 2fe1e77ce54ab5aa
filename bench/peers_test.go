//go:build linux

package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"testing/synctest"

	"github.com/leanovate/gopter"
	"github.com/leanovate/gopter/commands"
	"github.com/leanovate/gopter/gen"
	"pgregory.net/rapid"
)

// A model is a hand-written oracle around one instance of the code under test.
// The peers share it, so they differ only in what their library costs.
type model interface {
	do(action, arg int) error
	finish() error
}

// An action is a kind of step. Its one argument indexes a table of edge values,
// which is the cheapest draw that a peer can make.
type action struct {
	name string
	args int
}

// A machine is a model and what may be done to it.
type machine struct {
	configs int
	actions []action
	bubble  bool
	start   func(config int) model
}

// batch is the number of scenarios that a peer plays in one call.
const batch = 100

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (m machine) within(t *testing.T, f func(*testing.T)) {
	if m.bubble {
		synctest.Test(t, f)
	} else {
		f(t)
	}
}

// bare draws steps and plays them, with no record, shrinking or replay.
func (m machine) bare(t *testing.T, in trial) tally {
	r := rand.New(rand.NewPCG(uint64(in.seed), 0))
	for range batch {
		m.within(t, func(t *testing.T) {
			sut := m.start(r.IntN(m.configs))
			defer func() { must(t, sut.finish()) }()
			for range in.length {
				i := r.IntN(len(m.actions))
				must(t, sut.do(i, r.IntN(m.actions[i].args)))
			}
		})
	}
	return tally{steps: batch * int64(in.length), scenarios: batch}
}

// checkRapid runs prop. Flags are rapid's only settings.
func checkRapid(t *testing.T, in trial, prop func(*rapid.T)) {
	must(t, flag.Set("rapid.checks", strconv.Itoa(batch)))
	must(t, flag.Set("rapid.steps", strconv.Itoa(in.length)))
	must(t, flag.Set("rapid.seed", strconv.FormatInt(in.seed<<20, 10)))
	must(t, flag.Set("rapid.nofailfile", "true"))
	must(t, flag.Set("rapid.shrinktime", "10ms"))
	rapid.Check(t, prop)
}

// rapid builds its generators and actions once, outside the property.
func (m machine) rapid(t *testing.T, in trial) (n tally) {
	var sut model
	configs := rapid.IntRange(0, m.configs-1)
	actions := map[string]func(*rapid.T){}
	for i, a := range m.actions {
		args := rapid.IntRange(0, a.args-1)
		actions[a.name] = func(t *rapid.T) {
			arg := 0
			if a.args > 1 {
				arg = args.Draw(t, "arg")
			}
			n.steps++
			must(t, sut.do(i, arg))
		}
	}
	prop := func(t *rapid.T) {
		n.scenarios++
		sut = m.start(configs.Draw(t, "config"))
		defer func() { must(t, sut.finish()) }()
		t.Repeat(actions)
	}
	if m.bubble {
		checkRapid(t, in, func(t *rapid.T) { rapid.SyncTest(t, prop) })
	} else {
		checkRapid(t, in, prop)
	}
	return n
}

// gopter builds every command once. It knows nothing of synctest, so a whole
// batch shares one bubble.
func (m machine) gopter(t *testing.T, in trial) (n tally) {
	var kinds []gopter.Gen
	for i, a := range m.actions {
		all := make([]any, a.args)
		for arg := range all {
			all[arg] = &commands.ProtoCommand{
				Name: fmt.Sprint(a.name, " ", arg),
				RunFunc: func(sut commands.SystemUnderTest) commands.Result {
					n.steps++
					return sut.(model).do(i, arg)
				},
				PostConditionFunc: func(_ commands.State, result commands.Result) *gopter.PropResult {
					if err, failed := result.(error); failed {
						return gopter.NewPropResult(false, err.Error())
					}
					return &gopter.PropResult{Status: gopter.PropTrue}
				},
			}
		}
		kinds = append(kinds, gen.OneConstOf(all...))
	}
	next := gen.OneGenOf(kinds...)
	params := gopter.DefaultTestParametersWithSeed(in.seed)
	params.MinSuccessfulTests, params.MinSize, params.MaxSize, params.MaxShrinkCount = batch, in.length, in.length, 0
	m.within(t, func(t *testing.T) {
		result := commands.Prop(&commands.ProtoCommands{
			InitialStateGen: gen.IntRange(0, m.configs-1),
			GenCommandFunc:  func(commands.State) gopter.Gen { return next },
			NewSystemUnderTestFunc: func(config commands.State) commands.SystemUnderTest {
				n.scenarios++
				return m.start(config.(int))
			},
			DestroySystemUnderTestFunc: func(sut commands.SystemUnderTest) { must(t, sut.(model).finish()) },
		}).Check(params)
		if !result.Passed() {
			t.Fatal(result.Status, result.Labels, result.Error)
		}
	})
	return n
}

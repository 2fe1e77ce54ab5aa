package bytecode_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/play"
	"github.com/shakedown/shakedown/internal/search/bytecode"
	"github.com/shakedown/shakedown/internal/store/corpusfile"
)

func planOf(t testing.TB, target contract.Target) *play.Plan {
	t.Helper()
	p, err := play.NewPlan(target)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// plans returns one for each contract.
func plans(t testing.TB) []*play.Plan {
	var all []*play.Plan
	for _, s := range bugs.All() {
		all = append(all, planOf(t, s.Target))
	}
	return slices.CompactFunc(all, func(a, b *play.Plan) bool { return a.Contract == b.Contract && len(a.Pinned) == len(b.Pinned) })
}

func same(a, b contract.Scenario) bool {
	return a.Config.Equal(b.Config) && slices.EqualFunc(a.Steps, b.Steps, contract.Step.Equal)
}

func TestGeneratedScenariosSurviveTheRoundTrip(t *testing.T) {
	for _, p := range plans(t) {
		rng := rand.New(rand.NewPCG(1, 1))
		for i := range int64(300) {
			want := p.Draw(rng, 7*i, play.Traits{})
			if got := bytecode.Decode(p, bytecode.Encode(p, want)); !same(got, want) {
				t.Fatalf("%s:\n got %v\nwant %v", p.Name, got, want)
			}
		}
	}
}

func TestOneByteChangesTwoStepsAtMost(t *testing.T) {
	p := planOf(t, bugs.Named("overfilling-bucket"))
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range int64(2000) {
		s := p.Draw(rng, i, play.Traits{})
		s.Steps = slices.DeleteFunc(s.Steps, func(s contract.Step) bool { return s.IsRepeat() || s.IsTogether() })
		data := bytecode.Encode(p, s)
		// Any byte but the start of a group, which takes in the steps after it, after the header.
		const header = 6
		data = slices.Insert(data, header+rng.IntN(len(data)+1-header), byte(rng.IntN(252)))
		before, after := s.Steps, bytecode.Decode(p, data).Steps
		for len(before) > 0 && len(after) > 0 && before[0].Equal(after[0]) {
			before, after = before[1:], after[1:]
		}
		for len(before) > 0 && len(after) > 0 && before[len(before)-1].Equal(after[len(after)-1]) {
			before, after = before[:len(before)-1], after[:len(after)-1]
		}
		if len(before) > 1 || len(after) > 2 {
			t.Fatalf("%v became %v", before, after)
		}
	}
}

func TestThreeBytesReachTheOddFloats(t *testing.T) {
	p := planOf(t, bugs.Named("credulous-bucket"))
	reached := map[uint64]bool{}
	for n := range 1 << 13 {
		data := []byte{0x80 | byte(n&7)<<3, byte(n >> 3 & 0x7f), byte(n >> 10)}
		reached[uint64(bytecode.Decode(p, data).Config.Raw(p.Config[0]))] = true
	}
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, math.Nextafter(1e9, 0), math.Nextafter(1, 2), 1.0 / 3} {
		if !reached[math.Float64bits(v)] {
			t.Errorf("no input gives the rate %v", v)
		}
	}
}

// Every input must be a scenario that can be saved and read back.
func FuzzDecode(f *testing.F) {
	all := plans(f)
	rng := rand.NewChaCha8([32]byte{})
	for size := range 40 {
		data := make([]byte, size*size)
		_, _ = rng.Read(data)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, p := range all {
			s := bytecode.Decode(p, data)
			again, err := corpus.Encode(s).Decode(&p.Spec)
			if err != nil || !same(s, again) || s.Length() > corpusfile.MaxLength {
				t.Fatalf("%s: %v\nread back as %v, with error %v", p.Name, s, again, err)
			}
		}
	})
}

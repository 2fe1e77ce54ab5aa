package endstate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/chaos/internal/endstate"
)

// state reads objects such as `Secret a {"data": 1}`. A kind in lower case is given by the
// workload, and a name that ends in ~ and a suffix is generated.
func state(lines ...string) (s endstate.State) {
	for _, line := range lines {
		parts := strings.SplitN(line, " ", 3)
		prefix, suffix, generated := strings.Cut(parts[1], "~")
		o := endstate.Object{Name: endstate.Name{Kind: parts[0], Namespace: "ns", Name: prefix + suffix}, JSON: []byte(parts[2]), OwnStatus: true}
		o.UID = "uid-of-" + o.Name.Name
		if generated {
			o.GenerateName = prefix
		}
		if o.Kind == strings.ToLower(o.Kind) {
			s.Given = append(s.Given, o.Name)
		}
		s.Objects = append(s.Objects, o)
	}
	return s
}

func TestDiff(t *testing.T) {
	type states = []endstate.State
	for name, c := range map[string]struct {
		got    endstate.State
		want   states
		ignore []string
		gist   string
	}{
		"the same":  {got: state(`A a {"x": 1}`), want: states{state(`A a {"x": 1}`)}},
		"missing":   {got: state(), want: states{state(`A a {}`)}, gist: "A missing"},
		"orphaned":  {got: state(`A a {}`), want: states{state(), state()}, gist: "A extra"},
		"doubled":   {got: state(`A a-~x {}`, `A a-~y {}`), want: states{state(`A a-~z {}`)}, gist: "A extra"},
		"different": {got: state(`A a {"x": 2}`), want: states{state(`A a {"x": 1}`), state(`A a {"x": 1}`)}, gist: "A different"},
		"ignored":   {got: state(`A a {"x": {"y": 2}}`), want: states{state(`A a {"x": {"y": 1}}`)}, ignore: []string{"A.x"}},
		"a longer name than is ignored": {
			got: state(`A a {"xy": 2}`), want: states{state(`A a {"xy": 1}`)}, ignore: []string{"A.x"}, gist: "A different",
		},
		"random data": {got: state(`A a {"x": 3}`), want: states{state(`A a {"x": 1}`), state(`A a {"x": 2}`)}},
		"a difference beside random data": {
			got: state(`A a {"x": 3, "y": 1}`), want: states{state(`A a {"x": 1}`), state(`A a {"x": 2}`)}, gist: "A different",
		},
		"copies of a random secret": {
			got:  state(`Secret a {"data": {"k": "r3"}}`, `B b {"k": "r3"}`),
			want: states{state(`Secret a {"data": {"k": "r1"}}`, `B b {"k": "r1"}`), state(`Secret a {"data": {"k": "r2"}}`, `B b {"k": "r2"}`)},
		},
		"copies of a random secret that have parted": {
			got:  state(`Secret a {"data": {"k": "r3"}}`, `B b {"k": "r4"}`),
			want: states{state(`Secret a {"data": {"k": "r1"}}`, `B b {"k": "r1"}`), state(`Secret a {"data": {"k": "r2"}}`, `B b {"k": "r2"}`)},
			gist: "B different",
		},
		"other random values that were equal": {
			got:  state(`A a {"by": "r3"}`, `B b {"by": "r4"}`),
			want: states{state(`A a {"by": "r1"}`, `B b {"by": "r1"}`), state(`A a {"by": "r2"}`, `B b {"by": "r2"}`)},
		},
		"ports in another order": {got: state(`A a {"x": 81}`, `A b {"x": 80}`), want: states{state(`A a {"x": 80}`, `A b {"x": 81}`)}},
		"a port given twice": {
			got: state(`A a {"x": 80}`, `A b {"x": 80}`), want: states{state(`A a {"x": 80}`, `A b {"x": 81}`)}, gist: "A different",
		},
		"swapped data": {
			got: state(`A a {"x": "his"}`, `A b {"x": "hers"}`), want: states{state(`A a {"x": "hers"}`, `A b {"x": "his"}`)}, gist: "A different",
		},
		"a time":   {got: state(`A a {"x": "at 2000-01-01T00:00:10Z"}`), want: states{state(`A a {"x": "at 2000-01-02T03:04:05.6Z"}`)}},
		"an order": {got: state(`A a {"x": [1, 2]}`), want: states{state(`A a {"x": [2, 1]}`)}},
		"a reference to a generated name": {
			got:  state(`A a-~x {}`, `B b {"name": "a-x", "uid": "uid-of-a-x"}`),
			want: states{state(`A a-~y {}`, `B b {"name": "a-y", "uid": "uid-of-a-y"}`)},
		},
		"a reference to what has gone": {
			got: state(`A a-~x {}`, `B b {"name": "a-w"}`), want: states{state(`A a-~y {}`, `B b {"name": "a-y"}`)}, gist: "B different",
		},
		"a random name": {got: state(`A r3 {}`), want: states{state(`A r1 {}`), state(`A r2 {}`)}},
		"two random names for one": {
			got: state(`A r3 {}`, `A r4 {}`), want: states{state(`A r1 {}`), state(`A r2 {}`)}, gist: "A extra",
		},
		"a workload that counts its names": {
			got: state(`w job-9 {}`, `A job-9-config {"for": "job-9"}`), want: states{state(`w job-1 {}`, `A job-1-config {"for": "job-1"}`)},
		},
		"a count that varies": {got: state(), want: states{state(`A a-~x {}`), state(`A a-~x {}`, `A a-~y {}`)}},
		"the prose of a condition": {
			got:  state(`A a {"status": {"conditions": [{"type": "Degraded", "status": "False"}, {"type": "Ready", "status": "True", "reason": "Again"}]}}`),
			want: states{state(`A a {"status": {"conditions": [{"type": "Ready", "status": "True", "reason": "Made"}]}}`)},
		},
		"a condition that stays false": {
			got:  state(`A a {"status": {"conditions": [{"type": "Ready", "status": "False"}]}}`),
			want: states{state(`A a {"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)}, gist: "A different",
		},
		"a later generation, observed": {
			got:  state(`A a {"metadata": {"generation": 3}, "status": {"observedGeneration": 3}}`),
			want: states{state(`A a {"metadata": {"generation": 1}, "status": {"observedGeneration": 1}}`)},
		},
		"a later generation, not observed": {
			got:  state(`A a {"metadata": {"generation": 3}, "status": {"observedGeneration": 1}}`),
			want: states{state(`A a {"metadata": {"generation": 1}, "status": {"observedGeneration": 1}}`)}, gist: "A different",
		},
	} {
		if text, gist := endstate.Compare(c.got, c.want, c.ignore).Diff(); gist != c.gist || (text == "") != (gist == "") {
			t.Errorf("%s: got %q, want %q\n%s", name, gist, c.gist, text)
		}
	}
}

func TestADiffShowsOnlyWhatDiffers(t *testing.T) {
	with := func(image string) endstate.State {
		return state(fmt.Sprintf(`A a {"spec": {"size": 1, "containers": [{"name": "web", "image": %q}]}}`, image))
	}
	text, _ := endstate.Compare(with("old"), []endstate.State{with("new")}, nil).Diff()
	if !strings.Contains(text, `"spec.containers[web].image": "old"`) || strings.Contains(text, "size") {
		t.Error(text)
	}
}

func TestWhatARunWithNoFaultsDeletesNeedNotLive(t *testing.T) {
	kept, replaced := state(`A a {}`), state(`A a {}`)
	a := kept.Objects[0].Name
	replaced.Deleted = []endstate.Name{a}
	for i, want := range [][]endstate.State{{kept}, {kept, replaced}, {kept, state()}} {
		if got := endstate.Compare(kept, want, nil).Lives(a); got != (i == 0) {
			t.Errorf("case %d: Lives is %v", i, got)
		}
	}
}

package declarations

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
)

// allOffers returns the declarations of every specimen, and those that each line leads to.
func allOffers() (offers []offer) {
	for _, s := range bugs.All() {
		offers = append(offers, offersTo(s.Target)...)
	}
	followed := map[string]bool{}
	for i := 0; i < len(offers); i++ {
		if o := offers[i]; !followed[o.String()] && o.Target != nil {
			followed[o.String()] = true
			offers = append(offers, offersTo(o.Target)...)
		}
	}
	return offers
}

func TestEveryLineSaysWhatItsTargetIs(t *testing.T) {
	thorough.Only(t)
	var sound []offer
	checked := map[string]bool{}
	for _, o := range allOffers() {
		// Specimens of one contract differ mostly in their names and code.
		key := o.String() + settings(o.to)
		if checked[key] {
			continue
		}
		checked[key] = true
		if problem := o.problem(); problem == "" {
			sound = append(sound, o)
		} else if !checked[o.String()+problem] {
			checked[o.String()+problem] = true
			t.Errorf("%v: %s", o, problem)
		}
	}
	if len(sound) == 0 {
		t.Fatal("no specimen has a sound declaration to compile")
	}
	problems, err := mismatches(t, sound)
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range problems {
		t.Error(problem)
	}
}

// settings shows a target but for its name and its functions.
func settings(target contract.Target) (text string) {
	for field, value := range fields(target).Fields() {
		if field.Name != "Name" && value.Kind() != reflect.Func {
			text += show(value) + " "
		}
	}
	return text
}

func wrongOffer(line, givesUp string, set func(*limitertest.Target)) offer {
	target := limitertest.Target{Name: "toy", New: func(limitertest.Config) (limitertest.Ops, error) { return limitertest.Ops{}, nil }}
	return offer{contract.Declare(target, line, givesUp, set), target}
}

const sentence = "A second is forgiven."

func slack(t *limitertest.Target) { t.Slack = time.Second }

func TestAMalformedDeclarationIsCaught(t *testing.T) {
	for _, c := range []struct {
		offer
		want string
	}{
		{wrongOffer("Slack: time.Second,", "", slack), "no sentence"},
		{wrongOffer("Slack: time.Second", sentence, slack), "ends in a comma"},
		{wrongOffer("Slack: time.Second, Extremes: true,", sentence, slack), "one field"},
		{wrongOffer("Leeway: time.Second,", sentence, slack), "no such field"},
		{wrongOffer("Extremes: false,", sentence, func(*limitertest.Target) {}), "declared already"},
		{wrongOffer("Slack: time.Second,", sentence, func(t *limitertest.Target) { t.Slack, t.Extremes = time.Second, true }), "more than that field"},
		{wrongOffer(`Name: "other",`, sentence, func(t *limitertest.Target) { t.Name = "other" }), "other ops or settings"},
	} {
		if got := c.problem(); !strings.Contains(got, c.want) {
			t.Errorf("%v: got the problem %q, want %q", c.offer, got, c.want)
		}
	}
}

func TestALineThatSetsSomethingElseIsCaught(t *testing.T) {
	right, wrong := wrongOffer("Slack: time.Second,", sentence, slack), wrongOffer("Slack: time.Minute,", sentence, slack)
	if problems, err := mismatches(t, []offer{right, wrong}); err != nil || len(problems) != 1 || !strings.Contains(problems[0], "time.Minute") {
		t.Errorf("got %q and error %v, want the minute alone", problems, err)
	}
	if _, err := mismatches(t, []offer{wrongOffer("Slack: Second,", sentence, slack)}); err == nil || !strings.Contains(err.Error(), "undefined: Second") {
		t.Errorf("got error %v, want the compiler's", err)
	}
}

package fission_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func TestTheDefaultSearchFindsItsBugs(t *testing.T) {
	r := chaos.Search(t, experiment)
	for what, signs := range map[string][]string{
		"the lease leak":      {"service.drains", `panic-at-write at="POST /v2/getServiceForFunction"`},
		"the tombstone crash": {"service.no-crash", "DeletedFinalStateUnknown, not *v1.Function"},
	} {
		shows := func(bug report.Result) bool {
			return !slices.ContainsFunc(signs, func(sign string) bool { return !strings.Contains(bug.String(), sign) })
		}
		if !slices.ContainsFunc(r.Bugs(), shows) {
			t.Errorf("%s is not among %v", what, r.Bugs())
		}
	}
	if result := r.Result("service.swept"); result.Verdict != contract.Held {
		t.Error(result)
	}
}

package merge

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/report"
)

func TestAMergedHintClaimsWhatEveryShardBearsOut(t *testing.T) {
	type shard struct {
		violated []string
		hint     *report.Hint
		partial  bool
	}
	a, ab := []report.Declaration{{Line: "A: true,"}}, []report.Declaration{{Line: "A: true,"}, {Line: "B: true,"}}
	x, y, xy := []string{"x"}, []string{"y"}, []string{"x", "y"}
	removesX := shard{violated: x, hint: &report.Hint{Lines: a, Removes: x}}
	for name, c := range map[string]struct {
		other shard
		want  *report.Hint
	}{
		"it held there":          {shard{}, removesX.hint},
		"the same":               {removesX, removesX.hint},
		"it needed another line": {shard{violated: x, hint: &report.Hint{Lines: ab, Removes: x}}, &report.Hint{Lines: ab, Removes: x}},
		"a bug stays there":      {shard{violated: xy, hint: &report.Hint{Lines: a, Removes: x, Stays: y}}, &report.Hint{Lines: a, Removes: x, Stays: y}},
		"another bug there":      {shard{violated: y}, &report.Hint{Lines: a, Removes: x, Unproven: y}},
		"no lines worked there":  {shard{violated: x}, nil},
		"it was killed there":    {shard{violated: x, partial: true}, removesX.hint},
	} {
		var parts []Part
		for i, s := range []shard{removesX, c.other} {
			parts = append(parts, shardOf3(i, contract.Held, func(r *report.Report) {
				r.Partial, r.Targets[0].Hint = s.partial, s.hint
				for _, invariant := range s.violated {
					r.Results = append(r.Results, report.Result{Target: "pool", Invariant: invariant, Verdict: contract.Violated})
				}
			}))
		}
		for range 2 {
			r, err := Reports(parts...)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, r.Targets[0].Hint, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s (-want +got):\n%s", name, diff)
			}
			slices.Reverse(parts)
		}
	}
}

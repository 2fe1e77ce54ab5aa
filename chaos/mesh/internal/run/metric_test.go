package run

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/contract"
)

// servePages serves each page of metrics for three seconds, and the last from then on.
func (g *rig) servePages(m spec.Metric, pages ...string) {
	g.net.Serve("metrics", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		i := 0
		for i < len(pages)-1 && !g.between(0, 3*float64(i+1)) {
			i++
		}
		fmt.Fprint(w, pages[i])
	}))
	m.URL = "http://metrics/"
	g.e.Invariants.Metric = []spec.Metric{m}
}

func TestEachSeriesHasItsOwnResets(t *testing.T) {
	a := func(n int) string { return fmt.Sprintf("n_total{pod=\"a\"} %d\n", n) }
	b := func(n int) string { return fmt.Sprintf("n_total{pod=\"b\"} %d\n", n) }
	for name, c := range map[string]struct {
		pages  []string
		growth float64
	}{
		"one vanishes":            {[]string{a(1000) + b(5), a(1001)}, 1},
		"one is away for a while": {[]string{a(10) + b(500), a(10), a(10) + b(502)}, 2},
		"one restarts":            {[]string{a(1000) + b(5), a(1000) + b(1)}, 1},
		"growth hides a restart":  {[]string{a(10) + b(5), a(20) + b(1)}, 11},
		"one appears":             {[]string{a(10), a(10) + b(3)}, 3},
	} {
		scene(t, name, func(g *rig) {
			g.servePages(spec.Metric{Name: "n_total", Increase: true, Min: &c.growth, Max: &c.growth}, c.pages...)
			g.expect(contract.Held, nil)
		})
	}
}

func TestBucketsMatchByValue(t *testing.T) {
	const page = "# TYPE took histogram\ntook_bucket{le=\"1.0\"} 3\ntook_bucket{le=\"1000000.0\"} 3\ntook_bucket{le=\"+Inf\"} 7\ntook_sum 1\ntook_count 7\n"
	for le, want := range map[string]string{"1.0": "held", "1": "held", "1000000.0": "held", "+Inf": "violated: is 7", "2": "inconclusive: no series"} {
		scene(t, le, func(g *rig) {
			g.servePages(spec.Metric{Name: "took_bucket", Labels: map[string]string{"le": le}, Min: new(3.0), Max: new(3.0)}, page)
			g.expect(contract.Held, verdicts{"service.metric": want})
		})
	}
}

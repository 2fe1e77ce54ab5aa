package executor

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	handler           http.Handler
	refusals          *prometheus.CounterVec
	unmatched, panics prometheus.Counter
}

func newMetrics(tenants func() []*tenant) *metrics {
	m := &metrics{
		refusals: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "fission_executor_refusals_total", Help: "Requests for a pod that got none, by status code.",
		}, []string{"code"}),
		unmatched: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "fission_executor_unmatched_releases_total", Help: "Releases that found no lease to end.",
		}),
		panics: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "fission_executor_pool_panics_total", Help: "Panics while a pod was made, validated or deleted.",
		}),
	}
	r := prometheus.NewRegistry()
	r.MustRegister(m.refusals, m.unmatched, m.panics, poolCollector(tenants))
	m.handler = promhttp.HandlerFor(r, promhttp.HandlerOpts{DisableCompression: true})
	return m
}

var (
	perFunction = []string{"function_namespace", "function_name"}

	coldStartsDesc = prometheus.NewDesc("fission_function_cold_starts_total", "Pods that were specialized.", perFunction, nil)
	podsDesc       = prometheus.NewDesc("fission_function_pods", "Specialized pods.", perFunction, nil)
	activeDesc     = prometheus.NewDesc("fission_function_active_requests", "Leases that have not ended.", perFunction, nil)
	allActiveDesc  = prometheus.NewDesc("fission_executor_active_requests", "Leases that have not ended, of all functions.", nil, nil)
)

// A poolCollector reads the pools when it is scraped. So its figures cannot drift from
// theirs, and the series of a function go when the function does.
type poolCollector func() []*tenant

func (poolCollector) Describe(out chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{coldStartsDesc, podsDesc, activeDesc, allActiveDesc} {
		out <- d
	}
}

func (c poolCollector) Collect(out chan<- prometheus.Metric) {
	// For a moment, a namespace that was created again has two tenants.
	type function struct{ namespace, name string }
	type figures struct{ coldStarts, pods, active int }
	all := map[function]figures{}
	for _, t := range c() {
		for name, coldStarts := range t.functions() {
			key, stats := function{t.namespace.Name(), name}, t.pool.Stats(name)
			f := all[key]
			all[key] = figures{f.coldStarts + coldStarts, f.pods + stats.Active + stats.Idle, f.active + stats.Leases}
		}
	}
	active := 0
	for key, f := range all {
		active += f.active
		out <- prometheus.MustNewConstMetric(coldStartsDesc, prometheus.CounterValue, float64(f.coldStarts), key.namespace, key.name)
		out <- prometheus.MustNewConstMetric(podsDesc, prometheus.GaugeValue, float64(f.pods), key.namespace, key.name)
		out <- prometheus.MustNewConstMetric(activeDesc, prometheus.GaugeValue, float64(f.active), key.namespace, key.name)
	}
	out <- prometheus.MustNewConstMetric(allActiveDesc, prometheus.GaugeValue, float64(active))
}

// functions returns the cold starts of each function that has a plan or a pod.
func (t *tenant) functions() map[string]int {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := map[string]int{}
	for _, name := range t.pool.Keys() {
		all[name] = 0
	}
	for name := range t.plans {
		all[name] = t.coldStarts[name]
	}
	return all
}

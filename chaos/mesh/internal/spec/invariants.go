package spec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shakedown/shakedown/internal/results/steady"
)

const maxCount = 1_000_000

func invariants(v value) Invariants {
	m := v.mapping("invariants")
	defer m.done()
	return Invariants{
		SuccessRate: each(m, "successRate", successRate),
		Latency:     each(m, "latency", latency),
		Pods:        each(m, "pods", pods),
		Metric:      each(m, "metric", metric),
		Waive:       waivers(m.get("waive")),
	}
}

// each reads the mapping, or the list of mappings, under a key.
func each[T any](parent *mapping, key string, read func(*mapping) T) []T {
	var all []T
	for _, item := range parent.get(key).list() {
		m := item.mapping(key)
		all = append(all, read(m))
		m.done()
	}
	return all
}

func when(m *mapping) When {
	return cmp.Or(When(m.get("when").choice(string(Always), string(AfterRecovery))), Always)
}

func successRate(m *mapping) SuccessRate {
	return SuccessRate{Min: m.need("min", "the share of requests that must succeed, such as 99%").share(1), When: when(m)}
}

func latency(m *mapping) Latency {
	return Latency{
		Quantile: m.get("quantile").share(0.99),
		Max:      m.need("max", "a duration, such as 500ms").duration(0),
		When:     when(m),
	}
}

func pods(m *mapping) Pods {
	p := Pods{
		Namespace:   Placeholder,
		Selector:    m.need("selector", "the labels of the pods, such as app=web").selector(),
		Spare:       m.get("spare").integer(0, 0, maxCount),
		Max:         m.get("max").integer(0, 1, maxCount),
		Reuse:       m.get("reuse").boolean(),
		IdleTimeout: m.get("idleTimeout").duration(0),
		When:        when(m),
	}
	if v := m.get("namespace"); v.peek() != Placeholder {
		p.Namespace = v.namespace()
	}
	return p
}

var metricName = regexp.MustCompile(`^[A-Za-z_:][A-Za-z0-9_:]*$`)

func metric(m *mapping) Metric {
	address := m.need("url", "the address of the metrics, such as http://localhost:8080/metrics")
	b := Metric{
		URL:      address.url(),
		Query:    m.get("query").query(),
		Name:     m.need("name", "the name of the metric").matching("the name of a metric, with its labels under labels", metricName.MatchString),
		Labels:   m.get("labels").texts(),
		Increase: m.get("increase").boolean(),
		Min:      m.get("min").bound(),
		Max:      m.get("max").bound(),
		When:     when(m),
	}
	if strings.Contains(b.URL, Placeholder) {
		address.fail("%s is not replaced here; name the namespace", Placeholder)
	}
	if b.Min == nil && b.Max == nil {
		m.missing = append(m.missing, [2]string{"max", "max, min or both"})
	} else if b.Min != nil && b.Max != nil && *b.Min > *b.Max {
		m.find("min").fail("%v is above max, %v, so this could never hold; swap them", *b.Min, *b.Max)
	}
	return b
}

func waivableNames() (names []string) {
	for _, inv := range steady.OnCluster {
		if inv.Waivable {
			names = append(names, inv.Name)
		}
	}
	return names
}

func waivers(v value) map[string]string {
	reasons, waivable := map[string]string{}, waivableNames()
	for _, e := range v.entries() {
		reasons[e.key] = e.peek()
		if !slices.Contains(waivable, e.key) {
			e.fail("no such invariant can be waived; %s", suggest(e.key, waivable))
		} else if strings.TrimSpace(e.peek()) == "" {
			e.want("the reason for the waiver")
		}
	}
	return reasons
}

func abort(v value, inv Invariants) Abort {
	m := v.mapping("abort")
	defer m.done()
	a := Abort{
		SuccessRateBelow:    m.get("successRateBelow").share(0),
		Window:              m.get("window").duration(10 * time.Second),
		ConsecutiveFailures: m.get("consecutiveFailures").integer(0, 1, maxCount),
		PodsAbove:           m.get("podsAbove").integer(0, 1, maxCount),
	}
	if a.PodsAbove > 0 && len(inv.Pods) == 0 {
		m.find("podsAbove").fail("this counts the pods that invariants.pods selects, and there is none; add one")
	}
	return a
}

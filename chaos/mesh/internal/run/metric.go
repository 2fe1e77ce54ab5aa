package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
	"github.com/shakedown/shakedown/internal/results/steady"
)

const maxMetricsBytes = 16 << 20

var errNoSeries = errors.New("no series has that name and those labels")

// A reading is one metric of the file, as a page had it.
type reading struct {
	values map[model.Fingerprint]float64
	sum    float64
	// counter says that its series only ever grow.
	counter bool
}

// A history follows one metric of the file.
type history struct {
	begun bool
	// last keeps a series that has vanished, which may come back.
	last           map[model.Fingerprint]float64
	lastSum, grown float64
	missed         int
}

// grow returns the growth since the first reading. A counter's series that is new,
// or that fell because of a restart, has grown from zero.
func (h *history) grow(now reading) float64 {
	switch {
	case !h.begun:
	case !now.counter:
		h.grown += now.sum - h.lastSum
	default:
		for _, id := range slices.Sorted(maps.Keys(now.values)) {
			growth := now.values[id]
			if growth >= h.last[id] {
				growth -= h.last[id]
			}
			h.grown += growth
		}
	}
	if h.last == nil {
		h.last = map[model.Fingerprint]float64{}
	}
	maps.Copy(h.last, now.values)
	h.begun, h.lastSum = true, now.sum
	return h.grown
}

func (o *observer) sampleMetric(ctx context.Context, i int, decisive bool) {
	m, s, log := o.r.Invariants.Metric[i], &o.metrics[i], o.r.log
	now, err := scrape(ctx, o.r.work.scraper, m)
	switch {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errNoSeries) && !decisive:
		// A series often appears with its first event. By the end it must have.
		s.begun = true
		return
	case err != nil:
		s.missed++
		if decisive || o.due(m.When) && s.missed >= maxMissed || m.Increase && !s.begun {
			log.doubt(steady.Metric, "%s could not be read: %v", m.Name, o.r.work.withoutLiterals(err))
		}
		return
	}
	s.missed = 0
	name, value, bound := m.Name, now.sum, 0.0
	if len(m.Labels) > 0 {
		name += labelSet(m.Labels).String()
	}
	if m.Increase {
		name, value = "the increase of "+name, s.grow(now)
	}
	if m.Max != nil && !math.IsInf(*m.Max, 0) {
		bound = *m.Max
	}
	log.measure(name, value, bound)
	switch {
	case !o.due(m.When):
	case m.Max != nil && value > *m.Max:
		log.fail(steady.Metric, "%s is %v, want at most %v", name, value, *m.Max)
	case m.Min != nil && value < *m.Min && (decisive || !m.Increase): // growth takes the whole run
		log.fail(steady.Metric, "%s is %v, want at least %v", name, value, *m.Min)
	default:
		log.pass(steady.Metric, 1)
	}
}

func labelSet(labels map[string]string) model.LabelSet {
	set := model.LabelSet{}
	for name, value := range labels {
		set[model.LabelName(name)] = model.LabelValue(value)
	}
	return set
}

func scrape(ctx context.Context, client *http.Client, m spec.Metric) (reading, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, spec.WithQuery(m.URL, m.Query), nil)
	if err != nil {
		return reading{}, withoutURL(err)
	}
	req.Header.Set("Accept", "text/plain;version=0.0.4")
	resp, err := client.Do(req)
	if err != nil {
		client.CloseIdleConnections() // HTTP/2 would stay on a dead one
		return reading{}, withoutURL(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return reading{}, fmt.Errorf("status %d", resp.StatusCode)
	}
	body := &io.LimitedReader{R: resp.Body, N: maxMetricsBytes + 1}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(body)
	if body.N == 0 {
		return reading{}, fmt.Errorf("the page is over the limit of %d MiB", maxMetricsBytes>>20)
	} else if err != nil {
		return reading{}, err
	}
	return total(families, m)
}

func total(families map[string]*dto.MetricFamily, m spec.Metric) (reading, error) {
	r := reading{values: map[model.Fingerprint]float64{}}
	for name, family := range families {
		if !strings.HasPrefix(m.Name, name) { // a histogram's series end in _count, _sum and _bucket
			continue
		}
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		if err != nil {
			return reading{}, err
		}
		for _, s := range samples {
			if matches(s.Metric, m) {
				r.values[s.Metric.Fingerprint()] += float64(s.Value)
				r.sum += float64(s.Value)
				r.counter = family.GetType() == dto.MetricType_COUNTER || name != m.Name || strings.HasSuffix(name, "_total")
			}
		}
	}
	if len(r.values) == 0 {
		return reading{}, errNoSeries
	} else if math.IsNaN(r.sum) || math.IsInf(r.sum, 0) {
		return reading{}, fmt.Errorf("its value is %v", r.sum)
	}
	return r, nil
}

func matches(series model.Metric, m spec.Metric) bool {
	for label, want := range m.Labels {
		got := string(series[model.LabelName(label)])
		// The parser spells these two anew, so that a page's 1.0 becomes 1.
		numeric := label == model.BucketLabel || label == model.QuantileLabel
		if got != want && (!numeric || !sameNumber(got, want)) {
			return false
		}
	}
	return string(series[model.MetricNameLabel]) == m.Name
}

func sameNumber(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y
}

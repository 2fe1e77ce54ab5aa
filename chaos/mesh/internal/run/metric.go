package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/shakedown/shakedown/chaos/mesh/internal/spec"
)

const maxMetricsBytes = 16 << 20

var errNoSeries = errors.New("no series has that name and those labels")

// A series follows one metric of the file.
type series struct {
	begun       bool
	last, grown float64
	missed      int
}

// grow returns the growth since the first reading. A counter that falls was reset
// by a restart, and has grown from zero.
func (s *series) grow(value float64, counter bool) float64 {
	switch {
	case !s.begun:
	case counter && value < s.last:
		s.grown += value
	default:
		s.grown += value - s.last
	}
	s.begun, s.last = true, value
	return s.grown
}

func (o *observer) sampleMetric(ctx context.Context, i int, decisive bool) {
	m, s, log := o.r.Invariants.Metric[i], &o.metrics[i], o.r.log
	value, counter, err := scrape(ctx, o.r.work.client, m)
	switch {
	case ctx.Err() != nil:
		return
	case errors.Is(err, errNoSeries) && !decisive:
		// A series often appears with its first event. By the end it must have.
		s.begun = true
		return
	case err != nil:
		if s.missed++; decisive || o.due(m.When) && s.missed >= maxMissed || m.Increase && !s.begun {
			log.doubt(metric, "%s could not be read: %v", m.Name, err)
		}
		return
	}
	s.missed = 0
	name, bound := m.Name, 0.0
	if len(m.Labels) > 0 {
		name += labelSet(m.Labels).String()
	}
	if m.Increase {
		name, value = "the increase of "+name, s.grow(value, counter)
	}
	if m.Max != nil && !math.IsInf(*m.Max, 0) {
		bound = *m.Max
	}
	log.measure(name, value, bound)
	switch {
	case !o.due(m.When):
	case m.Max != nil && value > *m.Max:
		log.fail(metric, "%s is %v, want at most %v", name, value, *m.Max)
	case m.Min != nil && value < *m.Min && (decisive || !m.Increase): // growth takes the whole run
		log.fail(metric, "%s is %v, want at least %v", name, value, *m.Min)
	default:
		log.pass(metric, 1)
	}
}

func labelSet(labels map[string]string) model.LabelSet {
	set := model.LabelSet{}
	for name, value := range labels {
		set[model.LabelName(name)] = model.LabelValue(value)
	}
	return set
}

// scrape returns the sum of m's series, and whether they only ever grow.
func scrape(ctx context.Context, client *http.Client, m spec.Metric) (value float64, counter bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, m.URL, nil)
	if err != nil {
		return 0, false, withoutURL(err)
	}
	req.Header.Set("Accept", "text/plain;version=0.0.4")
	resp, err := client.Do(req)
	if err != nil {
		return 0, false, withoutURL(err)
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return 0, false, fmt.Errorf("status %d", resp.StatusCode)
	}
	body := &io.LimitedReader{R: resp.Body, N: maxMetricsBytes + 1}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(body)
	if body.N == 0 {
		return 0, false, fmt.Errorf("the page is over the limit of %d MiB", maxMetricsBytes>>20)
	} else if err != nil {
		return 0, false, err
	}
	return total(families, m)
}

func total(families map[string]*dto.MetricFamily, m spec.Metric) (value float64, counter bool, err error) {
	found := false
	for name, family := range families {
		if !strings.HasPrefix(m.Name, name) { // a histogram's series end in _count, _sum and _bucket
			continue
		}
		samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		if err != nil {
			return 0, false, err
		}
		for _, s := range samples {
			matches := string(s.Metric[model.MetricNameLabel]) == m.Name
			for label, want := range labelSet(m.Labels) {
				matches = matches && s.Metric[label] == want
			}
			if matches {
				value, found = value+float64(s.Value), true
				counter = family.GetType() == dto.MetricType_COUNTER || name != m.Name || strings.HasSuffix(name, "_total")
			}
		}
	}
	if !found {
		return 0, false, errNoSeries
	} else if math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, false, fmt.Errorf("its value is %v", value)
	}
	return value, counter, nil
}

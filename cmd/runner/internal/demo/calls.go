package demo

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shakedown/shakedown/chaos"
	"github.com/shakedown/shakedown/corpus"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

// The calls that showed the second incident.
const (
	calls     = 10
	pause     = 2 * time.Second
	namespace = "late"
)

var incident = corpus.Scenario{Steps: []corpus.Step{
	{Do: "create-namespace", Args: corpus.Values{"namespace": namespace}},
	{Do: "sleep", Args: corpus.Values{"for": "10s"}},
	{Do: "repeat", Times: calls, Steps: []corpus.Step{
		{Do: "work", Args: corpus.Values{"namespace": namespace}},
		{Do: "sleep", Args: corpus.Values{"for": pause.String()}},
	}},
}}

// A callLog records how the calls came out, since a timeline keeps only its ends.
type callLog struct {
	mu    sync.Mutex
	began time.Time
	// A replay plays the scenario several times, and not always to its end.
	current, complete []call
}

type call struct {
	start, end time.Duration
	err        error
}

// replay plays the incident on e, in this process so that the log is filled.
func (l *callLog) replay(t *testing.T, e chaos.Experiment) *report.Report {
	start, work := e.Start, e.Work
	e.Start = func(ctx context.Context, env *chaos.Env) (http.Handler, error) {
		l.mu.Lock()
		l.began, l.current = time.Now(), nil
		l.mu.Unlock()
		return start(ctx, env)
	}
	e.Work = func(ctx context.Context, env *chaos.Env, in string) error {
		began := time.Now()
		err := work(ctx, env, in)
		if in == namespace {
			l.add(began, err)
		}
		return err
	}
	return chaos.Replay(t, e, incident, props.InProcess())
}

func (l *callLog) add(began time.Time, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current = append(l.current, call{began.Sub(l.began), time.Since(l.began), err})
	if len(l.current) == calls {
		l.complete = l.current
	}
}

// read returns the count of pods before the first call and after each, and how
// many calls succeeded.
func (l *callLog) read(gauges []report.Gauge) (pods []int, answered int, err error) {
	i := slices.IndexFunc(gauges, func(g report.Gauge) bool { return g.Name == "pods in "+namespace })
	if i < 0 || l.complete == nil {
		return nil, 0, errors.New("the calls were not all made, or the pods not counted")
	}
	pods = append(pods, valueAt(gauges[i], l.complete[0].start))
	for _, c := range l.complete {
		pods = append(pods, valueAt(gauges[i], c.end+pause))
		if c.err == nil {
			answered++
		}
	}
	return pods, answered, nil
}

func valueAt(g report.Gauge, at time.Duration) (value int) {
	for _, p := range g.Points {
		if p.At <= at {
			value = int(p.Value)
		}
	}
	return value
}

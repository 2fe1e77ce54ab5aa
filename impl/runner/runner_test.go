package runner

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
)

const ms = time.Millisecond

// A timeline is a runner's life, in milliseconds.
type timeline struct {
	config   Config
	limiter  limiter
	fn       func(r *Runner, at int) error
	triggers []int
	until    int
	want     []int
}

func (tl timeline) check(t *testing.T) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var (
			r     *Runner
			got   []int
			start = time.Now()
		)
		r, err := New(tl.config, func() error {
			at := int(time.Since(start).Round(ms) / ms)
			got = append(got, at)
			if tl.fn == nil {
				return nil
			}
			return tl.fn(r, at)
		})
		if err != nil {
			t.Fatal(err)
		}
		if tl.limiter != nil {
			r.pace.limiter = tl.limiter
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(tl.until)*ms)
		defer cancel()
		go func() {
			for _, at := range tl.triggers {
				time.Sleep(time.Duration(at)*ms - time.Since(start))
				synctest.Wait()
				r.Trigger()
			}
		}()
		r.Loop(ctx)
		if !slices.Equal(got, tl.want) {
			t.Errorf("runs at %v, want %v", got, tl.want)
		}
	})
}

func TestTimelines(t *testing.T) {
	plain := Config{Min: time.Second, Max: 10 * time.Second}
	slow := func(*Runner, int) error { time.Sleep(700 * ms); return nil }
	for name, tl := range map[string]timeline{
		"idle": {config: plain, until: 25000, want: []int{10000, 20000}},
		"burst 1": {
			config:   plain,
			triggers: []int{0, 500, 999, 1000, 1001, 12001},
			until:    20000, want: []int{0, 1000, 2000, 12000, 13000},
		},
		"burst 2": {
			config:   Config{Min: time.Second, Max: 10 * time.Second, Burst: 2},
			triggers: []int{0, 1, 499, 500, 501, 1000, 1001, 1999, 4000, 4000, 4000},
			until:    20000, want: []int{0, 1, 1000, 2000, 4000, 4000, 5000, 15000},
		},
		"retry after": {
			config: plain,
			fn: func(r *Runner, at int) error {
				if at == 0 || at == 6000 || at == 11000 {
					r.RetryAfter(5 * time.Second)
				}
				return nil
			},
			triggers: []int{0, 5499, 7000, 11000, 11100},
			until:    25000, want: []int{0, 5000, 6000, 7000, 11000, 12000, 22000},
		},
		"retry on error": {
			config: Config{Min: 5 * time.Second, Max: 10 * time.Second, Retry: time.Second, FromEnd: true},
			fn: func(_ *Runner, at int) error {
				if at == 0 {
					return errors.New("failed")
				}
				return nil
			},
			triggers: []int{0},
			until:    20000, want: []int{0, 5000, 15000},
		},
		"slow, from the start": {config: plain, fn: slow, triggers: []int{0, 1, 2}, until: 15000, want: []int{0, 1000, 11700}},
		"slow, from the end": {
			config: Config{Min: time.Second, Max: 10 * time.Second, FromEnd: true},
			fn:     slow, triggers: []int{0, 1, 2}, until: 15000, want: []int{0, 1700, 12400},
		},
		"no limit": {config: Config{Max: math.MaxInt64}, triggers: []int{0, 0, 0}, until: 1, want: []int{0, 0, 0}},
	} {
		t.Run(name, tl.check)
	}
}

// jammed refuses everything, whatever it claims to hold.
type jammed struct {
	tokens float64
	asked  int
}

func (j *jammed) AllowN(time.Time, int) bool {
	j.asked++
	if j.asked > 2000 {
		panic("the runner is spinning on its limiter")
	}
	return false
}
func (j *jammed) ReserveN(time.Time, int) *rate.Reservation { return nil }
func (j *jammed) TokensAt(time.Time) float64                { return j.tokens }

func TestKeepsTimeWithAJammedLimiter(t *testing.T) {
	for _, tokens := range []float64{0, 1, 5, 1 - 1e-15, -1e300, math.NaN(), math.Inf(1), math.Inf(-1)} {
		timeline{
			config:   Config{Min: time.Second, Max: 10 * time.Second, Burst: 2},
			limiter:  &jammed{tokens: tokens},
			triggers: []int{0, 1},
			until:    25000, want: []int{0, 1000, 11000, 21000},
		}.check(t)
	}
}

func TestChargesALimiterThatItOverrules(t *testing.T) {
	timeline{
		config:   Config{Min: time.Second, Max: 10 * time.Second},
		limiter:  rate.NewLimiter(0.999, 1),
		triggers: []int{0, 1, 1100},
		until:    5000, want: []int{0, 1000, 2000},
	}.check(t)
}

func TestNewRefusesNonsense(t *testing.T) {
	for want, c := range map[string]Config{
		"Max (0s)":    {},
		"Min (2ns)":   {Min: 2, Max: 1},
		"Min (-1ns)":  {Min: -1, Max: 1},
		"Retry (-1ns": {Max: 1, Retry: -1},
		"Burst (-1)":  {Max: 1, Burst: -1},
		"FromEnd":     {Max: 1, Burst: 2, FromEnd: true},
	} {
		if _, err := New(c, func() error { return nil }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New(%+v) = %v, want an error about %s", c, err, want)
		}
	}
	if _, err := New(Config{Max: 1}, nil); err == nil {
		t.Error("New accepted a nil function")
	}
}

func TestSecondLoopPanics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, err := New(Config{Max: time.Second}, func() error { return nil })
		if err != nil {
			t.Fatal(err)
		}
		go r.Loop(t.Context())
		synctest.Wait()
		defer func() {
			if recover() == nil {
				t.Error("a second Loop did not panic")
			}
		}()
		r.Loop(t.Context())
	})
}

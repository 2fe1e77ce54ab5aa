package httprate_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-chi/httprate"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var limiter = limitertest.Target{
	Name:   "httprate",
	Policy: limitertest.SlidingWindow,
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		byClient := httprate.WithKeyFuncs(func(r *http.Request) (string, error) { return r.RemoteAddr, nil })
		handler := httprate.NewRateLimiter(c.Burst, c.Window(), byClient).Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		return limitertest.Ops{AllowKey: func(key string) bool {
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, &http.Request{RemoteAddr: key})
			return w.Code == http.StatusOK
		}}, nil
	},
}

func TestLimiter(t *testing.T) { props.Check(t, limiter) }

func FuzzLimiter(f *testing.F) { fuzz.Check(f, limiter) }

func TestOneTooManyIsCaught(t *testing.T) {
	faulty := limiter
	faulty.New = func(c limitertest.Config) (limitertest.Ops, error) {
		c.Burst++
		return limiter.New(c)
	}
	const breaks = "limiter.within-rate"
	if result := props.Search(t, faulty, props.Until(breaks)).Result(breaks); result.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", result)
	}
}

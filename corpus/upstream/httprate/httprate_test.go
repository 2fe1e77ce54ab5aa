package httprate_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-chi/httprate"

	"github.com/shakedown/shakedown/contract/limitertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

const slides = "by design, the last window counts against this one, by a weight that falls as it slides"

var limiter = limitertest.Target{
	Name:   "httprate",
	Policy: limitertest.FixedWindow,
	Waive:  map[string]string{"limiter.admits-when-owed": slides, "limiter.no-drift": slides},
	New: func(c limitertest.Config) (limitertest.Ops, error) {
		window := c.Every * time.Duration(c.Burst)
		if window <= 0 || window/c.Every != time.Duration(c.Burst) || window%time.Second != 0 {
			return limitertest.Ops{}, errors.New("it takes a window of whole seconds")
		}
		handler := httprate.NewRateLimiter(c.Burst, window).Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		return limitertest.Ops{Allow: func() bool {
			w := httptest.NewRecorder()
			handler.ServeHTTP(w, new(http.Request))
			return w.Code == http.StatusOK
		}}, nil
	},
}

func TestLimiter(t *testing.T) { props.Check(t, limiter) }

func FuzzLimiter(f *testing.F) { fuzz.Check(f, limiter) }

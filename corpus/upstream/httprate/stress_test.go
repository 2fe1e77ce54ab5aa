package httprate_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-chi/httprate"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// In v0.7.1, the handler reads the count and adds to it with no lock around the two.
func TestStressRequestsPassTheLimit(t *testing.T) {
	rare.Stress(t, func(round int) bool {
		var served atomic.Int32
		handler := httprate.NewRateLimiter(1, 24*time.Hour).Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
		request := func() { handler.ServeHTTP(httptest.NewRecorder(), &http.Request{}) }
		rare.Overlap(round, request, request)()
		return served.Load() > 1
	})
}

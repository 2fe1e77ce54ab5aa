package fault_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/shakedown/shakedown/chaos/fault"
)

func serve(h http.Handler, secret, where string) (reply *httptest.ResponseRecorder, panicked any) {
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	req.Header.Set("Shakedown-Secret", secret)
	req.Header.Set("Shakedown-Panic", where)
	req.Header.Set("Shakedown-Id", "1")
	reply = httptest.NewRecorder()
	defer func() { panicked = recover() }()
	h.ServeHTTP(reply, req)
	return reply, nil
}

func ExampleMiddleware() {
	h := fault.Middleware("from the environment", http.NotFoundHandler())

	req := httptest.NewRequest(http.MethodGet, "/", nil)
	req.Header.Set("Shakedown-Secret", "from the environment")
	req.Header.Set("Shakedown-Panic", "entry")
	defer func() { fmt.Println(recover()) }()
	h.ServeHTTP(httptest.NewRecorder(), req)
	// Output: injected panic at entry
}

func TestMiddleware(t *testing.T) {
	for _, c := range []struct {
		secret, sent, where string
		panics              bool
		reached             int
		body                string
	}{
		{"s", "s", "entry", true, 0, ""},
		{"s", "s", "point:leased", true, 1, ""},
		{"s", "s", "first-write", true, 2, ""},
		{"s", "s", "mid-body", true, 2, "ab"},
		{"s", "s", "point:other", false, 2, "abcd"},
		{"s", "wrong", "entry", false, 2, "abcd"},
		{"s", "", "entry", false, 2, "abcd"},
		{"", "", "entry", false, 2, "abcd"},
	} {
		reached := 0
		h := fault.Middleware(c.secret, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if len(r.Header) > 0 {
				t.Errorf("%+v: the handler was given %v", c, r.Header)
			}
			reached = 1
			fault.Point(r.Context(), "leased")
			reached = 2
			_, _ = w.Write([]byte("abcd"))
		}))
		reply, panicked := serve(h, c.sent, c.where)
		if (panicked != nil) != c.panics || reached != c.reached || reply.Body.String() != c.body {
			t.Errorf("%+v: got panic %v, step %d, body %q", c, panicked, reached, reply.Body)
		}
		reply, _ = serve(h, c.sent, "")
		if (reply.Header().Get("Shakedown-Panicked") == "1") != c.panics {
			t.Errorf("%+v: asked, and got %v", c, reply.Header())
		}
	}
}

package fault_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/shakedown/shakedown/chaos/fault"
)

func serve(h http.Handler, prepare func(http.Header)) (reply *httptest.ResponseRecorder, panicked any) {
	req := httptest.NewRequest(http.MethodGet, "/", nil)
	prepare(req.Header)
	reply = httptest.NewRecorder()
	defer func() { panicked = recover() }()
	h.ServeHTTP(reply, req)
	return reply, nil
}

func ExampleMiddleware() {
	h := fault.Middleware("from the environment", http.NotFoundHandler())

	order := fault.Order{Secret: "from the environment", Where: "entry", ID: "1"}
	_, panicked := serve(h, order.Place)
	reply, _ := serve(h, order.Ask)
	fmt.Println(panicked, order.Confirmed(reply.Header()))
	// Output: injected panic at entry true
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
		order := fault.Order{Secret: c.sent, Where: c.where, ID: "1"}
		reply, panicked := serve(h, order.Place)
		if (panicked != nil) != c.panics || reached != c.reached || reply.Body.String() != c.body {
			t.Errorf("%+v: got panic %v, step %d, body %q", c, panicked, reached, reply.Body)
		}
		if reply, _ = serve(h, order.Ask); order.Confirmed(reply.Header()) != c.panics {
			t.Errorf("%+v: asked, and got %v", c, reply.Header())
		}
	}
}

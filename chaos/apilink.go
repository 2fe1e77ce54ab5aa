package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shakedown/shakedown/chaos/internal/apiroute"
)

// An apiLink leads to the API server. The service's link has faults, and the workload's has none.
type apiLink struct{ link }

func (l apiLink) RoundTrip(req *http.Request) (*http.Response, error) {
	l.run.Spend(apiCost)
	if !l.faultyAPI {
		return l.cluster.RoundTrip(req.WithContext(context.WithValue(req.Context(), authorKey{}, byWorkload)))
	}
	route := apiroute.Parse(req)
	at := route.Describe()
	return l.send(req, at, true, func(req *http.Request) (*http.Response, error) { return l.serve(req, route, at) })
}

func isWrite(r apiroute.Route) bool {
	return r.Verb != "" && r.Verb != "get" && r.Verb != "list" && r.Verb != "watch"
}

func isStatus(req *http.Request) bool { return strings.HasSuffix(req.URL.Path, "/status") }

func laneOf(ctx context.Context, who author) string {
	if u, ok := ctx.Value(unitKey{}).(*unit); ok && who == byWorkload {
		return u.lane
	}
	return [...]string{byCluster: "someone", byWorkload: "owner", byService: "service"}[who]
}

var errOutage = &net.OpError{Op: "dial", Net: "tcp", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}

// serve is a request of the service's, with the faults that are planned for it.
func (l apiLink) serve(req *http.Request, route apiroute.Route, at string) (*http.Response, error) {
	if l.is(func() bool { return l.run.Now() < l.outageUntil }) {
		discard(req.Body)
		sleepIfScheduled(req.Context(), 100*time.Millisecond)
		return nil, errOutage
	}
	if at == "" {
		return l.cluster.RoundTrip(req)
	}
	swept := isWrite(route) && !isBookkeeping(route.Plural)
	if swept {
		l.sawWrite(at)
	}
	if s := l.trigger(opAPIError, at); s != nil {
		l.fire(opAPIError, 0, "%s: %s", at, kind.In(s.Args))
		return l.fail(req, route, kind.In(s.Args))
	}
	if !swept {
		return l.forward(req, route)
	}
	if s := l.trigger(opCrash, at); s != nil {
		if when.In(s.Args) == "after" {
			_ = drop(l.forward(req, route))
		}
		discard(req.Body)
		l.instance.crashNow(when.In(s.Args), at)
		return nil, errCrashed
	}
	if route.Verb == "update" || route.Verb == "patch" {
		// It is a real write, so that the event follows which a controller may count on.
		if l.trigger(opConflict, at) != nil && l.touch(pathOf(route.WithResource(route.Plural), route.Namespace, route.Name)) {
			l.fire(opConflict, 0, "someone else writes %s just before %s", route.Name, at)
		}
	}
	resp, err := l.forward(req, route)
	// On a clock that stands still, a loop that writes the time would end at once.
	if !l.is(func() bool { return l.called }) {
		sleepIfScheduled(req.Context(), l.latency)
	}
	return resp, err
}

func (l apiLink) forward(req *http.Request, route apiroute.Route) (*http.Response, error) {
	var trouble string
	var throttle bool
	l.locked(func() { trouble, throttle = l.countRequest(req, route) })
	l.checkChurn(trouble)
	if throttle {
		l.pause(req.Context(), time.Second)
	}
	resp, err := l.cluster.RoundTrip(req.WithContext(context.WithValue(req.Context(), authorKey{}, byService)))
	if err == nil && route.Verb == "watch" {
		l.noteWatch(route.Plural)
		body := resp.Body
		context.AfterFunc(l.instance.life, func() { discard(body) })
	}
	if err == nil && l.run.Tracing() && worthTelling(route.Verb, resp.StatusCode) {
		l.noteRefusal(route, resp)
	}
	return resp, err
}

// worthTelling leaves out a look for what is not there, and the refusal with which a stale
// API server makes a client list in place of streaming.
func worthTelling(verb string, status int) bool {
	expected := verb == "get" && status == http.StatusNotFound || verb == "watch" && status == http.StatusUnprocessableEntity
	return status >= http.StatusBadRequest && !expected
}

func (l apiLink) noteRefusal(route apiroute.Route, resp *http.Response) {
	body, _ := io.ReadAll(resp.Body) // it is in memory
	resp.Body = io.NopCloser(bytes.NewReader(body))
	var status metav1.Status
	_ = json.Unmarshal(body, &status)
	text := fmt.Sprintf("fails to %s: %d %s", route.Describe(), resp.StatusCode, status.Message)
	// A retry loop would push all else out of the timeline.
	const mostShown = 2
	var count int
	l.locked(func() {
		l.refusals[text]++
		count = l.refusals[text]
	})
	if count <= mostShown {
		l.run.Note("service", "%s", text)
	}
}

func (l apiLink) fail(req *http.Request, route apiroute.Route, how string) (*http.Response, error) {
	switch how {
	case apiLosesReply:
		return nil, drop(l.forward(req, route))
	case apiThrottles:
		resp := failure(req, http.StatusTooManyRequests, "TooManyRequests")
		resp.Header.Set("Retry-After", "1")
		return resp, nil
	}
	return failure(req, http.StatusInternalServerError, "InternalError"), nil
}

func failure(req *http.Request, code int, reason string) *http.Response {
	discard(req.Body)
	status := fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","message":"injected fault","reason":%q,"code":%d}`, reason, code)
	return &http.Response{
		StatusCode: code, Status: http.StatusText(code), Request: req,
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(status)),
	}
}

package chaos

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/shakedown/shakedown/internal/apiroute"
)

// A link is someone's connection to the cluster or the network, with its faults.
type link struct {
	*world
	// instance is set for the service's own links, which die with it.
	instance              *instance
	faultyHTTP, faultyAPI bool
}

var (
	errCrashed   = errors.New("this instance of the service has crashed")
	errReplyLost = fmt.Errorf("the reply was lost: %w", syscall.ECONNRESET)
)

// send sends a request, with a panic before or after if one is wanted.
func (l link) send(req *http.Request, at string, faulty bool, next func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	if l.is(func() bool { return l.instance != nil && l.instance.crashed }) {
		discard(req.Body)
		return nil, errCrashed
	}
	if faulty && at != "" && recovered() {
		l.locked(func() { l.handles = true })
		l.run.Pass(noPanic)
		if s := l.spring(opPanicInCall, at); s != nil {
			if when.In(s.Args) == "after" {
				_ = drop(next(req))
			}
			l.panicNow(opPanicInCall, at)
		}
	}
	return next(req)
}

func discard(body io.ReadCloser) {
	if body != nil {
		_ = body.Close()
	}
}

// drop throws a reply away, and returns the error that its caller gets instead.
func drop(resp *http.Response, err error) error {
	if err != nil {
		return err
	}
	discard(resp.Body)
	return errReplyLost
}

type apiLink struct{ link }

func (l apiLink) RoundTrip(req *http.Request) (*http.Response, error) {
	l.run.Spend(apiCost)
	at := apiroute.Describe(req)
	return l.send(req, at, l.faultyAPI, func(req *http.Request) (*http.Response, error) {
		if !l.faultyAPI || at == "" {
			return l.cluster.RoundTrip(req)
		}
		s := l.spring(opAPIError, at)
		if s == nil {
			return l.cluster.RoundTrip(req)
		}
		l.fire(opAPIError, 0, "%s: %s", at, kind.In(s.Args))
		switch kind.In(s.Args) {
		case apiLosesReply:
			return nil, drop(l.cluster.RoundTrip(req))
		case apiThrottles:
			resp := failure(req, http.StatusTooManyRequests, "TooManyRequests")
			resp.Header.Set("Retry-After", "1")
			return resp, nil
		}
		return failure(req, http.StatusInternalServerError, "InternalError"), nil
	})
}

func failure(req *http.Request, code int, reason string) *http.Response {
	discard(req.Body)
	status := fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","message":"injected fault","reason":%q,"code":%d}`, reason, code)
	return &http.Response{
		StatusCode: code, Status: http.StatusText(code), Request: req,
		Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(status)),
	}
}

type httpLink struct{ link }

func (l httpLink) RoundTrip(req *http.Request) (*http.Response, error) {
	l.run.Spend(httpCost)
	at := l.route(req)
	if req.URL.Hostname() != serviceHost {
		at += " on a pod"
	}
	return l.send(req, at, l.faultyHTTP, func(req *http.Request) (*http.Response, error) {
		if !l.faultyHTTP {
			return l.deliver(req)
		}
		// A duplicate to a pod would be a second request there through no fault of the service.
		if req.URL.Hostname() == serviceHost && l.spring(opDuplicate, at) != nil {
			l.fire(opDuplicate, 0, "%s is sent twice", at)
			req = l.duplicate(req)
		}
		resp, err := l.deliver(req)
		if err != nil {
			return nil, err
		}
		if l.spring(opLoseReply, at) != nil {
			l.fire(opLoseReply, 0, "the reply to %s is lost", at)
			return nil, drop(resp, nil)
		}
		if s := l.spring(opDelayReply, at); s != nil {
			d := delay.In(s.Args)
			if l.fire(opDelayReply, d, "the reply to %s takes %v", at, d); !l.pause(req.Context(), d) {
				discard(resp.Body)
				return nil, req.Context().Err()
			}
		}
		return resp, nil
	})
}

// duplicate delivers req once, unheard, and returns it ready to be sent again.
func (l httpLink) duplicate(req *http.Request) *http.Request {
	var body []byte
	if req.Body != nil {
		body, _ = io.ReadAll(req.Body) // a body that breaks is sent as far as it goes
		discard(req.Body)
	}
	again := func() *http.Request {
		clone := req.Clone(req.Context())
		clone.Body = io.NopCloser(bytes.NewReader(body))
		return clone
	}
	if resp, err := l.deliver(again()); err == nil {
		_, _ = io.Copy(io.Discard, resp.Body)
		discard(resp.Body)
	}
	return again()
}

func (l httpLink) deliver(req *http.Request) (*http.Response, error) {
	if req.URL.Hostname() != serviceHost {
		defer l.visit(req, l.instance)()
		if l.faultyHTTP && !l.hold(req) {
			discard(req.Body)
			return nil, req.Context().Err()
		}
	}
	return l.network.RoundTrip(req)
}

// route names a request's site, alike for every namespace and every id.
func (w *world) route(req *http.Request) string {
	parts := strings.Split(req.URL.Path, "/")
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, part := range parts {
		digits := len(part) - len(strings.Map(dropDigit, part))
		if slices.ContainsFunc(w.namespaces, func(ns *namespace) bool { return ns.name == part }) {
			parts[i] = "{namespace}"
		} else if digits > 2 || digits > 0 && digits == len(part) {
			parts[i] = "{id}"
		}
	}
	return req.Method + " /" + strings.TrimPrefix(strings.Join(parts, "/"), "/")
}

func dropDigit(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}

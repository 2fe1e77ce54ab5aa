package chaos

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/shakedown/shakedown/internal/sched"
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
	// What the cluster and the network start is not the service's.
	defer sched.Enter(sched.Enter(nil))
	if l.is(func() bool { return l.instance != nil && l.instance.crashed }) {
		discard(req.Body)
		sleepIfScheduled(req.Context(), time.Second) // or a loop with no backoff would go on for ever
		return nil, errCrashed
	}
	if faulty && at != "" && recovered() {
		l.locked(func() { l.handles = true })
		l.run.Pass(noPanic)
		if s := l.trigger(opPanicInCall, at); s != nil {
			if when.In(s.Args) == "after" {
				_ = drop(next(req))
			}
			l.panicNow(opPanicInCall, at)
		}
	}
	return next(req)
}

// sleepIfScheduled sleeps only under the scheduler. On the stock runtime the caller may hold a
// lock that would stop the clock.
func sleepIfScheduled(ctx context.Context, d time.Duration) {
	if !sched.On() {
		return
	}
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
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

type httpLink struct{ link }

func (l httpLink) RoundTrip(req *http.Request) (*http.Response, error) {
	l.run.Spend(httpCost)
	at := l.route(req)
	toService := isService(req.URL.Hostname())
	if !toService {
		at += " on a pod"
	} else if l.instance == nil && l.faultyHTTP {
		l.locked(func() { l.called = true })
	}
	return l.send(req, at, l.faultyHTTP, func(req *http.Request) (*http.Response, error) {
		if !l.faultyHTTP {
			return l.deliver(req)
		}
		// A duplicate to a pod would be a second request there through no fault of the service.
		if toService && l.trigger(opDuplicate, at) != nil {
			l.fire(opDuplicate, 0, "%s is sent twice", at)
			req = l.duplicate(req)
		}
		resp, err := l.deliver(req)
		if err != nil {
			return nil, err
		}
		if l.trigger(opLoseReply, at) != nil {
			l.fire(opLoseReply, 0, "the reply to %s is lost", at)
			return nil, drop(resp, nil)
		}
		if s := l.trigger(opDelayReply, at); s != nil {
			d := delay.In(s.Args)
			l.fire(opDelayReply, d, "the reply to %s takes %v", at, d)
			if !l.pause(req.Context(), d) {
				discard(resp.Body)
				return nil, req.Context().Err()
			}
		}
		return resp, nil
	})
}

// duplicate delivers req once, discards the reply, and returns it ready to be sent again.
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
	if isService(req.URL.Hostname()) && l.toListener(req) {
		return sendOverSocket(req)
	}
	if req.URL.Hostname() != serviceHost {
		req = l.toPod(req)
		defer l.visit(req, l.instance)()
		if l.faultyHTTP && !l.hold(req) {
			discard(req.Body)
			return nil, req.Context().Err()
		}
	}
	return l.network.RoundTrip(req)
}

// toPod returns a request to a Service as one to the pod that answers it.
func (w *world) toPod(req *http.Request) *http.Request {
	ip, _ := w.cluster.Resolve(req.URL.Hostname())
	if ip == "" || ip == req.URL.Hostname() {
		return req
	}
	req = req.Clone(req.Context())
	req.Host, req.URL.Host = cmp.Or(req.Host, req.URL.Host), net.JoinHostPort(ip, cmp.Or(req.URL.Port(), "80"))
	return req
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

package router

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"time"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

// acquireTimeout leaves room for the executor's longest cold start, at its default.
const acquireTimeout = 150 * time.Second

// call has one pod answer the request. If it returns an error, it has written nothing.
func (rt *Router) call(w http.ResponseWriter, r *http.Request, fn fission.Function, body []byte) (err error) {
	l := rt.newLease(r.Context(), fn.Metadata)
	defer l.release()

	ctx, cancel := context.WithTimeout(r.Context(), acquireTimeout)
	defer cancel()
	if l.tap.ServiceURL, err = rt.executor.Acquire(ctx, fn, l.tap.Lease); err != nil {
		return err
	}
	fault.Point(ctx, "router.leased")
	if err := r.Context().Err(); err != nil {
		return err
	}
	if err := rt.forward(w, r, fn, body, &l.tap); err != nil {
		return &podError{err}
	}
	fault.Point(ctx, "router.forwarded")
	return nil
}

// forward leaves tap.Discard set unless the pod's reply was read to its end.
// Short of that the pod may be dead or still at work, and nobody else may have it.
func (rt *Router) forward(w http.ResponseWriter, r *http.Request, fn fission.Function, body []byte, tap *fission.Tap) (err error) {
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(fn.Spec.FunctionTimeout)*time.Second)
	defer cancel()
	tap.Discard = true
	upgraded := false
	proxy := httputil.ReverseProxy{
		Transport: rt.config.HTTP.Transport, BufferPool: buffers{},
		ErrorLog:     slog.NewLogLogger(rt.config.Log.Handler(), slog.LevelWarn),
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, failure error) { err = failure },
		Rewrite:      func(p *httputil.ProxyRequest) { address(p, tap.ServiceURL, fn.Metadata, body) },
		ModifyResponse: func(resp *http.Response) error {
			rt.count(resp.StatusCode)
			if upgraded = resp.StatusCode == http.StatusSwitchingProtocols; !upgraded {
				resp.Body = watchedBody{resp.Body, func() { tap.Discard = false }}
			}
			return nil
		},
	}
	proxy.ServeHTTP(w, r.WithContext(ctx))
	if err == nil && tap.Discard && !upgraded {
		panic(http.ErrAbortHandler) // half a reply must not pass for a whole one
	}
	return err
}

func address(p *httputil.ProxyRequest, pod string, fn fission.Metadata, body []byte) {
	out := p.Out
	out.URL, out.Host = &url.URL{Scheme: "http", Host: pod, Path: "/", RawQuery: out.URL.RawQuery}, ""
	out.Body, out.ContentLength, out.TransferEncoding = nil, int64(len(body)), nil
	if len(body) > 0 {
		out.Body = io.NopCloser(bytes.NewReader(body))
	}
	p.SetXForwarded()
	out.Header.Set("X-Fission-Function-Name", fn.Name)
	out.Header.Set("X-Fission-Function-Namespace", fn.Namespace)
	out.Header.Set("X-Fission-Function-Uid", string(fn.UID))
}

// A podError is a failure to get a reply from a pod.
type podError struct{ error }

func (e *podError) Error() string { return fmt.Sprintf("calling the function's pod: %v", e.error) }
func (e *podError) Unwrap() error { return e.error }

// neverArrived reports whether err shows that a pod did not see the request.
func neverArrived(err error) bool {
	_, fromPod := errors.AsType[*podError](err)
	op, ok := errors.AsType[*net.OpError](err)
	return fromPod && ok && op.Op == "dial"
}

type watchedBody struct {
	io.ReadCloser
	atEnd func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF {
		b.atEnd()
	}
	return n, err
}

type buffer = [32 << 10]byte

var spareBuffers = sync.Pool{New: func() any { return new(buffer) }}

// buffers saves the proxy from allocating one for each reply.
type buffers struct{}

func (buffers) Get() []byte  { return spareBuffers.Get().(*buffer)[:] }
func (buffers) Put(b []byte) { spareBuffers.Put((*buffer)(b)) }

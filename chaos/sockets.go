package chaos

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"slices"
	"strconv"
	"syscall"

	"github.com/shakedown/shakedown/internal/sched"
	"github.com/shakedown/shakedown/internal/sched/simnet"
)

// This file joins the world's network, which carries requests, to the bubble's, which carries
// bytes. So a program can use its own listeners and clients.

// unitHeader carries a unit of work over a socket.
const unitHeader = "Shakedown-Unit"

// Route has a request to the cluster or its pods go straight there, with the caller's context
// and on its goroutine. A transport that has limits of its own to enforce gets a socket.
func (in *instance) Route(t *http.Transport, req *http.Request) http.RoundTripper {
	l := link{world: in.world, instance: in, faultyHTTP: true, faultyAPI: true}
	switch host := req.URL.Hostname(); {
	case host == apiHost:
		return apiLink{l}
	case t.MaxConnsPerHost == 0 && t.ResponseHeaderTimeout == 0 && l.inCluster(host):
		return httpLink{l}
	}
	return nil
}

// Wrap is for a handler that the service serves by itself.
func (in *instance) Wrap(next http.Handler) http.Handler {
	w := in.world
	return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		lane, fromWork := r.Header[unitHeader]
		next := next
		if next == http.DefaultServeMux && w.Main != nil {
			if _, pattern := http.DefaultServeMux.Handler(r); pattern == "" {
				next = originalGlobals().mux
			}
		}
		if !fromWork { // it may be a fake that the service talks to
			next.ServeHTTP(rw, r)
			return
		}
		r.Header.Del(unitHeader)
		w.locked(func() {
			w.handles = true
			if i := slices.IndexFunc(w.units, func(u *unit) bool { return u.lane == lane[0] }); i >= 0 {
				r = r.WithContext(context.WithValue(r.Context(), unitKey{}, w.units[i]))
			}
		})
		w.handle(next, rw, r)
	})
}

// A caller is the host of the work, for when that has a transport of its own.
type caller struct{ *world }

func (c caller) Route(_ *http.Transport, req *http.Request) http.RoundTripper {
	if host := req.URL.Hostname(); host == serviceHost || isService(host) && c.listens(req) || c.inCluster(host) {
		return httpLink{link{world: c.world, faultyHTTP: true}}
	}
	return nil
}

func (caller) Wrap(h http.Handler) http.Handler { return h }

// inCluster reports whether a host is a pod or a Service, or has been a pod.
func (w *world) inCluster(host string) bool {
	_, known := w.cluster.Resolve(host)
	return known || w.is(func() bool { return w.podIPs[host] })
}

func isService(host string) bool {
	return host == serviceHost || host == "localhost" || host == "127.0.0.1" || host == "::1"
}

// toListener reports whether a request to the service is for a listener of its own.
func (w *world) toListener(req *http.Request) bool {
	return sched.On() && (req.URL.Hostname() != serviceHost || w.Main != nil || w.listens(req) ||
		req.URL.Port() != "" && w.is(func() bool { return w.instance.up && w.instance.unserve == nil }))
}

func (w *world) listens(req *http.Request) bool {
	port, _ := strconv.ParseUint(req.URL.Port(), 10, 16)
	return simnet.Listens(&w.current().process, uint16(port))
}

var overSockets = &http.Transport{DisableKeepAlives: true}

func sendOverSocket(req *http.Request) (*http.Response, error) {
	var lane string
	if u, ok := req.Context().Value(unitKey{}).(*unit); ok {
		lane = u.lane
	}
	req = req.Clone(req.Context())
	req.Header.Set(unitHeader, lane)
	return overSockets.RoundTrip(req)
}

// dial has a socket to a pod or a Service lead to a proxy, which sends its requests on.
func (w *world) dial(_ context.Context, address string, connect func() (*simnet.Socket, error)) (*simnet.Socket, error) {
	to, err := netip.ParseAddrPort(address)
	if err != nil {
		return connect()
	}
	host := simnet.Host(to.Addr())
	if !w.inCluster(host) {
		return connect()
	}
	if ip, _ := w.cluster.Resolve(host); ip == "" {
		return nil, syscall.ECONNREFUSED
	}
	w.proxyOnce.Do(w.startProxy)
	if w.proxy == nil {
		return nil, syscall.ECONNREFUSED
	}
	return simnet.Connect(w.proxy.Addr)
}

func (w *world) startProxy() {
	defer sched.Enter(sched.Enter(nil))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return
	}
	w.proxy = &http.Server{Addr: listener.Addr().String(), ErrorLog: log.New(io.Discard, "", 0), Handler: &httputil.ReverseProxy{ //nolint:gosec // time is virtual
		Rewrite:      func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", r.In.Host },
		Transport:    httpLink{link{world: w, faultyHTTP: true}},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		ErrorLog:     log.New(io.Discard, "", 0),
	}}
	go func() { _ = w.proxy.Serve(listener) }()
}

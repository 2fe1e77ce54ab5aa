package kube

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"sync"
	"syscall"
)

// A Network carries HTTP requests in memory, with no delay.
//
// It behaves like net/http. Each handler runs on a goroutine of its own, and its
// context ends when the caller leaves. A panic is swallowed and drops the
// connection: the caller gets an error if the header had not been flushed, and an
// unexpected EOF in the body if it had. Unlike a real network, it gives the
// handler's context the values of the caller's, so work can be followed across hops.
type Network struct {
	mu    sync.Mutex
	hosts map[string]*server
	// resolve is the Resolve of the latest cluster on it, if any.
	resolve func(host string) (ip string, known bool)
}

type server struct {
	handler http.Handler
	active  map[*exchange]struct{} // under the network's mutex
}

// NewNetwork returns a network with no hosts.
func NewNetwork() *Network { return &Network{hosts: map[string]*server{}} }

// Serve has h answer for a host name or an IP address, on any port, in place of
// whatever did before. Stop cancels the requests in flight, whose callers get an
// error. It does not wait for their handlers.
func (n *Network) Serve(host string, h http.Handler) (stop func()) {
	s := &server{handler: h, active: map[*exchange]struct{}{}}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hosts[host] = s
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.hosts[host] == s {
			delete(n.hosts, host)
		}
		for x := range s.active {
			x.drop(&net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", syscall.ECONNRESET)})
		}
	}
}

// RoundTrip sends a request to its host. With no such host, the connection is refused.
func (n *Network) RoundTrip(req *http.Request) (*http.Response, error) {
	x, err := n.dial(req)
	if err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	select {
	case r := <-x.reply:
		return r.resp, r.err
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}

func (n *Network) dial(req *http.Request) (*exchange, error) {
	if err := req.Context().Err(); err != nil {
		return nil, err
	}
	host := n.lookUp(req.URL.Hostname())
	n.mu.Lock()
	defer n.mu.Unlock()
	s := n.hosts[host]
	if s == nil {
		return nil, refused(req.URL.Host)
	}
	// httputil.ReverseProxy aborts a broken reply only if it finds a server here.
	ctx := context.WithValue(context.WithoutCancel(req.Context()), http.ServerContextKey, &http.Server{})
	ctx, cancel := context.WithCancel(ctx)
	x, in := newExchange(req, cancel), asReceived(ctx, req)
	s.active[x] = struct{}{}
	forget := context.AfterFunc(req.Context(), cancel)
	go func() {
		defer func() {
			forget()
			n.mu.Lock()
			defer n.mu.Unlock()
			delete(s.active, x)
		}()
		x.run(s.handler, in)
	}()
	return x, nil
}

func (n *Network) resolveWith(resolve func(host string) (ip string, known bool)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.resolve = resolve
}

// lookUp returns the host that answers for another. One that is served by name comes before a Service.
func (n *Network) lookUp(host string) string {
	n.mu.Lock()
	served, resolve := n.hosts[host] != nil, n.resolve
	n.mu.Unlock() // A cluster calls Serve under its own mutex.
	if served || resolve == nil {
		return host
	}
	ip, _ := resolve(host)
	return cmp.Or(ip, host)
}

// asReceived returns the request that a server would have read from the wire.
func asReceived(ctx context.Context, req *http.Request) *http.Request {
	u := *req.URL
	u.Scheme, u.Host, u.User, u.Fragment = "", "", nil, ""
	u.Path = cmp.Or(u.Path, "/")
	in := &http.Request{
		Method: cmp.Or(req.Method, http.MethodGet), URL: &u, RequestURI: u.RequestURI(),
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Host: cmp.Or(req.Host, req.URL.Host), RemoteAddr: "192.0.2.1:49152",
		Header: http.Header{}, Body: http.NoBody, ContentLength: req.ContentLength,
	}
	for name, values := range req.Header {
		for _, v := range values {
			in.Header.Add(name, v)
		}
	}
	if req.Body != nil && req.Body != http.NoBody {
		in.Body, in.ContentLength = req.Body, cmp.Or(req.ContentLength, -1)
	}
	return in.WithContext(ctx)
}

func refused(host string) error {
	return &net.OpError{Op: "dial", Net: "tcp", Err: fmt.Errorf("%s: %w", host, os.NewSyscallError("connect", syscall.ECONNREFUSED))}
}

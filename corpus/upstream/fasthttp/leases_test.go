package fasthttp_test

import (
	"cmp"
	"context"
	"net"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

// A conn is only ever pooled and closed, so it has no network behind it.
type conn struct {
	net.Conn
	resource *pooltest.Resource
	destroy  func(*pooltest.Resource)
}

func (c conn) Close() error { c.destroy(c.resource); return nil }

// leases is the same pool, for those who take its connections themselves.
var leases = pooltest.Target{
	Name:           "fasthttp-leases",
	IgnoresContext: true, FreesBeforeClose: true,
	New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		client := &fasthttp.HostClient{
			Addr: "in-memory", MaxConns: c.Size, MaxConnWaitTimeout: forEver, MaxIdleConnDuration: cmp.Or(c.IdleTimeout, forEver),
			Dial: func(string) (net.Conn, error) {
				r, err := h.Create(context.Background(), "")
				return conn{resource: r, destroy: h.Destroy}, err
			},
		}
		return pooltest.Ops{Acquire: func(context.Context, pooltest.Request) (pooltest.Lease, error) {
			cc, err := client.AcquireConn(0, false)
			if err != nil {
				return pooltest.Lease{}, err
			}
			return pooltest.Lease{
				Resource: cc.Conn().(conn).resource,
				Release:  func() { client.ReleaseConn(cc) },
				Discard:  func() { client.CloseConn(cc) },
			}, nil
		}}, nil
	},
}

func TestAcquireConn(t *testing.T) { props.Check(t, leases) }

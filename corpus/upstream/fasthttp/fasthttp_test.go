package fasthttp_test

import (
	"cmp"
	"context"
	"errors"
	"net"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

// forEver stands in for no limit, where fasthttp takes 0 for a default.
const forEver = 100 * 365 * 24 * time.Hour

// A conn is only ever pooled and closed, so it has no network behind it.
type conn struct {
	net.Conn
	resource *pooltest.Resource
	destroy  func(*pooltest.Resource)
}

func (c conn) Close() error { c.destroy(c.resource); return nil }

var pool = pooltest.Target{
	Name: "fasthttp",
	Waive: map[string]string{
		"pool.acquire-honours-context": "AcquireConn takes no context",
		"pool.within-size":             "by design, a connection's slot is free before its Close returns",
	},
	New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		if c.PerResource > 1 {
			return pooltest.Ops{}, errors.New("it does not share connections")
		}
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

func TestHostClient(t *testing.T) { props.Check(t, pool) }

func FuzzHostClient(f *testing.F) { fuzz.Check(f, pool) }

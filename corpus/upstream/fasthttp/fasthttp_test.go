package fasthttp_test

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/corpus/upstream/internal/plantedpool"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

// forEver stands in for no limit, where fasthttp takes 0 for a default.
const forEver = 100 * 365 * 24 * time.Hour

var pool = pooltest.Target{
	Name:  "fasthttp",
	Takes: pooltest.IdleTimeout | pooltest.MaxLifetime,
	Connect: func(c pooltest.Config, addr string) (pooltest.Client, error) {
		client := &fasthttp.HostClient{
			Addr: addr, MaxConns: c.Size, MaxConnWaitTimeout: forEver,
			MaxIdleConnDuration: cmp.Or(c.IdleTimeout, forEver), MaxConnDuration: c.MaxLifetime,
		}
		return pooltest.Client{Do: func(_ context.Context, tag string) error {
			_, _, err := client.Get(nil, "http://"+addr+"/"+tag)
			return err
		}}, nil
	},
	IgnoresContext: true, FreesBeforeClose: true,
}

func TestHostClient(t *testing.T) { props.Check(t, pool) }

func FuzzHostClient(f *testing.F) { fuzz.Check(f, pool) }

func TestOneTooManyIsCaught(t *testing.T) { plantedpool.OneTooMany(t, pool) }

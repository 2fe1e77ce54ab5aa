package nethttp_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/corpus/upstream/internal/plantedpool"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name: "net-http",
	Connect: func(c pooltest.Config, addr string) (pooltest.Client, error) {
		transport := &http.Transport{MaxConnsPerHost: c.Size, MaxIdleConnsPerHost: c.Size, IdleConnTimeout: c.IdleTimeout}
		return pooltest.Client{Do: func(ctx context.Context, tag string) error {
			req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+addr+"/"+tag, nil)
			if err != nil {
				return err
			}
			resp, err := transport.RoundTrip(req)
			if err != nil {
				return err
			}
			return resp.Body.Close()
		}}, nil
	},
	FreesBeforeClose: true,
}

func TestTransport(t *testing.T) { props.Check(t, pool) }

func FuzzTransport(f *testing.F) { fuzz.Check(f, pool) }

func TestOneTooManyIsCaught(t *testing.T) { plantedpool.OneTooMany(t, pool) }

package redigo_test

import (
	"context"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/corpus/upstream/internal/plantedpool"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name:  "redigo",
	Takes: pooltest.IdleTimeout | pooltest.MaxLifetime,
	Connect: func(c pooltest.Config, addr string) (pooltest.Client, error) {
		p := &redis.Pool{
			MaxActive: c.Size, MaxIdle: c.Size, Wait: true, IdleTimeout: c.IdleTimeout, MaxConnLifetime: c.MaxLifetime,
			DialContext: func(ctx context.Context) (redis.Conn, error) { return redis.DialContext(ctx, "tcp", addr) },
		}
		return pooltest.Client{Do: func(ctx context.Context, tag string) error {
			conn, err := p.GetContext(ctx)
			if err != nil {
				return err
			}
			defer func() { _ = conn.Close() }()
			_, err = conn.Do("DEL", tag)
			return err
		}, Close: func() { _ = p.Close() }}, nil
	},
	Serve:        pooltest.Reply(":1\r\n"),
	ExpiresOnUse: true,
}

func TestPool(t *testing.T) { props.Check(t, pool) }

func TestOneTooManyIsCaught(t *testing.T) { plantedpool.OneTooMany(t, pool) }

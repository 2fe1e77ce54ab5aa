package goredis_test

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/corpus/upstream/internal/plantedpool"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name:  "go-redis",
	Takes: pooltest.IdleTimeout | pooltest.MaxLifetime | pooltest.MinIdle,
	Connect: func(c pooltest.Config, addr string) (pooltest.Client, error) {
		logging.Disable()
		client := redis.NewClient(&redis.Options{
			Addr: addr, PoolSize: c.Size, MaxActiveConns: c.Size, MinIdleConns: c.MinIdle,
			ConnMaxIdleTime: cmp.Or(c.IdleTimeout, -1), ConnMaxLifetime: c.MaxLifetime,
		})
		return pooltest.Client{
			Do:    func(ctx context.Context, tag string) error { return client.Del(ctx, tag).Err() },
			Close: func() { _ = client.Close() },
		}, nil
	},
	// It knows one command, as an old server would know none of the handshake.
	Serve: func(conn net.Conn) {
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if strings.HasPrefix(lines.Text(), "*") && lines.Scan() && lines.Scan() {
				_, _ = io.WriteString(conn, cmp.Or(map[string]string{"del": ":1\r\n"}[lines.Text()], "-ERR unknown command\r\n"))
			}
		}
	},
	RefusesWhenFull: true, FreesBeforeClose: true, ExpiresOnUse: true, CloseEndsLeases: true, RemembersFailure: true, DialsAside: true,
}

func TestClient(t *testing.T) { props.Check(t, pool) }

func TestOneTooManyIsCaught(t *testing.T) { plantedpool.OneTooMany(t, pool) }

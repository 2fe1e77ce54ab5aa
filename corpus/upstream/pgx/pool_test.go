package pgx_test

import (
	"cmp"
	"context"
	"net"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/corpus/upstream/internal/plantedpool"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name:  "pgxpool",
	Takes: pooltest.IdleTimeout | pooltest.MaxLifetime | pooltest.MinIdle,
	Connect: func(c pooltest.Config, addr string) (pooltest.Client, error) {
		config, err := pgxpool.ParseConfig("postgres://user:word@" + addr + "/db?sslmode=disable")
		if err != nil {
			return pooltest.Client{}, err
		}
		config.MaxConns, config.MinIdleConns = int32(c.Size), int32(c.MinIdle)
		config.MaxConnIdleTime, config.MaxConnLifetime = cmp.Or(c.IdleTimeout, config.MaxConnIdleTime), c.MaxLifetime
		p, err := pgxpool.NewWithConfig(context.Background(), config)
		return pooltest.Client{Do: func(ctx context.Context, tag string) error {
			_, err := p.Exec(ctx, "-- "+tag)
			return err
		}, Retire: p.Reset, Close: p.Close}, err
	},
	Serve: func(conn net.Conn) {
		server := pgproto3.NewBackend(conn, conn)
		message, _ := server.ReceiveStartupMessage()
		server.Send(&pgproto3.AuthenticationOk{})
		for ; ; message, _ = server.Receive() {
			switch message.(type) {
			case *pgproto3.StartupMessage, *pgproto3.Query:
				server.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
				_ = server.Flush()
			default:
				return
			}
		}
	},
	Slack: time.Minute, DialsAside: true, FreesBeforeClose: true,
}

func TestPool(t *testing.T) { props.Check(t, pool) }

// It means to count a connection until that is closed, and does not always.
func TestStrictSize(t *testing.T) {
	strict := pool
	strict.Name, strict.FreesBeforeClose = "pgxpool-strict", false
	props.Check(t, strict, props.Effort(0.01))
}

func TestOneTooManyIsCaught(t *testing.T) { plantedpool.OneTooMany(t, pool) }

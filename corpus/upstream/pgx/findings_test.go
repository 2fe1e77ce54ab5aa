package pgx_test

import (
	"context"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// slow is a connection that takes a minute to close.
type slow struct {
	net.Conn
	open *atomic.Int32
}

func (c slow) Close() error {
	time.Sleep(time.Minute)
	c.open.Add(-1)
	return c.Conn.Close()
}

// What pool.within-size reports, shown without the framework: Reset frees a connection's place
// at once, and closes it in the background.
func TestFindingResetPassesMaxConns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, err := pgxpool.ParseConfig("postgres://user:word@127.0.0.1/db?sslmode=disable&pool_max_conns=1")
		if err != nil {
			t.Fatal(err)
		}
		var open atomic.Int32
		config.ConnConfig.DialFunc = func(context.Context, string, string) (net.Conn, error) {
			client, server := net.Pipe()
			go pool.Serve(server)
			open.Add(1)
			return slow{client, &open}, nil
		}
		p, err := pgxpool.NewWithConfig(t.Context(), config)
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		for range 5 {
			if err := p.Ping(t.Context()); err != nil {
				t.Fatal(err)
			}
			p.Reset()
		}
		if n := open.Load(); n != 5 {
			t.Errorf("%d are open; the finding says 5, with MaxConns 1", n)
		}
	})
}

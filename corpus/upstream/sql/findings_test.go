package sql_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// plain is a driver and its connection. reset says whether one may be used again.
type plain struct {
	driver.Conn
	reset func() error
}

func (p plain) Driver() driver.Driver                        { return nil }
func (p plain) Connect(context.Context) (driver.Conn, error) { return &p, nil }
func (p plain) Close() error                                 { return nil }
func (p plain) ResetSession(context.Context) error           { return p.reset() }

// What pool.no-stranded-waiter reports, shown without the framework. After two bad
// connections a caller insists on a new one, and at the limit it waits for that.
func TestFindingACallerWaitsBesideAnIdleConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var db *sql.DB
		bad := 0
		db = sql.OpenDB(plain{reset: func() error {
			bad++
			if bad == 2 {
				db.SetMaxOpenConns(1)
			}
			return driver.ErrBadConn
		}})
		db.SetMaxIdleConns(3)
		var conns []*sql.Conn
		for range 3 {
			c, err := db.Conn(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			conns = append(conns, c)
		}
		for _, c := range conns {
			_ = c.Close()
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := db.Conn(ctx); !errors.Is(err, context.DeadlineExceeded) || db.Stats().Idle != 1 {
			t.Errorf("got %v with %d idle; the finding says that it waits out the hour beside one", err, db.Stats().Idle)
		}
		_ = db.Close()
	})
}

// What pool.growth-serves-waiters reports, shown without the framework.
func TestFindingRaisingTheLimitWakesNoWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := sql.OpenDB(plain{})
		db.SetMaxOpenConns(1)
		first, err := db.Conn(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(time.Second, func() { db.SetMaxOpenConns(2) })
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		if _, err := db.Conn(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v; the finding says that it waits out the hour", err)
		}
		if err := errors.Join(first.Close(), db.Close()); err != nil {
			t.Error(err)
		}
	})
}

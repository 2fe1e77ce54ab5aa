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

type plain struct{ driver.Conn }

func (plain) Driver() driver.Driver                        { return nil }
func (plain) Connect(context.Context) (driver.Conn, error) { return plain{}, nil }
func (plain) Close() error                                 { return nil }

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

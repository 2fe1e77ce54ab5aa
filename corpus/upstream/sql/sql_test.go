package sql_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"testing"

	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

var pool = pooltest.Target{
	Name:      "database-sql-resized",
	Takes:     pooltest.IdleTimeout | pooltest.MaxLifetime,
	Validates: true,
	New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		db := sql.OpenDB(connector{h})
		db.SetMaxOpenConns(c.Size)
		db.SetMaxIdleConns(c.Size)
		db.SetConnMaxIdleTime(c.IdleTimeout)
		db.SetConnMaxLifetime(c.MaxLifetime)
		return pooltest.Ops{
			Acquire: func(ctx context.Context, _ pooltest.Request) (l pooltest.Lease, err error) {
				c, err := db.Conn(ctx)
				if err != nil {
					return l, err
				}
				l.Release = func() { _ = c.Close() }
				l.Discard = func() { _ = c.Raw(func(any) error { return driver.ErrBadConn }) }
				err = c.Raw(func(dc any) error { l.Resource = dc.(*conn).resource; return nil })
				return l, err
			},
			Resize: db.SetMaxOpenConns,
			Close:  func() { _ = db.Close() },
		}, nil
	},
}

func TestResized(t *testing.T) { props.Check(t, pool) }

// Both findings need a resize, so with none nothing is accepted.
func TestPool(t *testing.T) {
	props.Check(t, pooltest.Target{Name: "database-sql", Takes: pool.Takes, Validates: true, New: func(c pooltest.Config, h pooltest.Hooks) (pooltest.Ops, error) {
		ops, err := pool.New(c, h)
		ops.Resize = nil
		return ops, err
	}})
}

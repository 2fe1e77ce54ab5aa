package sql_test

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/shakedown/shakedown/contract/pooltest"
)

// connector is an in-memory driver whose connections are the checker's resources.
type connector struct{ pooltest.Hooks }

func (c connector) Driver() driver.Driver { return nil }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	r, err := c.Create(ctx, "")
	if err != nil {
		return nil, err
	}
	return &conn{c.Hooks, r}, nil
}

type conn struct {
	hooks    pooltest.Hooks
	resource *pooltest.Resource
}

func (c *conn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (c *conn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }

func (c *conn) Close() error {
	c.hooks.Destroy(c.resource)
	return nil
}

func (c *conn) ResetSession(context.Context) error {
	if !c.hooks.Valid(c.resource) {
		return driver.ErrBadConn
	}
	return nil
}

// Package plantedpool shows that what a pool's adapter declares has not blinded the contract.
package plantedpool

import (
	"testing"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/props"
)

// OneTooMany fails t unless the pool is caught when its limit is raised by one.
func OneTooMany(t *testing.T, pool pooltest.Target) {
	t.Helper()
	const withinSize = "pool.within-size"
	connect := pool.Connect
	pool.Connect = func(c pooltest.Config, addr string) (pooltest.Client, error) {
		c.Size++
		client, err := connect(c, addr)
		client.Retire = nil // so that only the limit can be to blame
		return client, err
	}
	result := props.Search(t, pool, props.Until(withinSize)).Result(withinSize)
	if result.Verdict != contract.Violated {
		t.Errorf("got %v, want it violated", result)
	}
	t.Log(result)
}

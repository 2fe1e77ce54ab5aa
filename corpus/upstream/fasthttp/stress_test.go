package fasthttp_test

import (
	"net"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// In v1.70.0, AcquireConn releases the lock between seeing the pool full and joining the queue.
func TestStressReleaseBeforeTheWaiterQueues(t *testing.T) {
	client := &fasthttp.HostClient{
		Addr: "in-memory", MaxConns: 1, MaxConnWaitTimeout: rare.Patience,
		Dial: func(string) (net.Conn, error) {
			c, _ := net.Pipe()
			return c, nil
		},
	}
	next, err := client.AcquireConn(0, false)
	if err != nil {
		t.Fatal(err)
	}
	rare.Stress(t, func(round int) bool {
		held := next
		rare.Overlap(round, func() { next, err = client.AcquireConn(0, false) }, func() { client.ReleaseConn(held) })()
		return err != nil
	})
}

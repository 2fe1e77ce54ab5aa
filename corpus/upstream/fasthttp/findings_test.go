package fasthttp_test

import (
	"errors"
	"net"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/shakedown/shakedown/corpus/upstream/internal/rare"
)

// What pool.no-stranded-waiter reports, shown without the framework: AcquireConn
// unlocks before it queues, and a release in between finds no one to wake. This is in
// real time, as fasthttp's pooled timers cannot pass from one bubble to the next.
func TestFindingAWaiterMissesARelease(t *testing.T) {
	client := &fasthttp.HostClient{
		Addr: "in-memory", MaxConns: 1, MaxConnWaitTimeout: 5 * time.Second, MaxIdleConnDuration: forEver,
		Dial: func(string) (net.Conn, error) { return conn{}, nil },
	}
	rare.Seek(t, func(round int) bool {
		held, err := client.AcquireConn(0, false)
		if err != nil {
			t.Fatal(err)
		}
		rare.Overlap(round, func() { client.ReleaseConn(held) }, func() {
			next, failure := client.AcquireConn(0, false)
			if err = failure; err == nil {
				client.ReleaseConn(next)
			}
		})()
		return errors.Is(err, fasthttp.ErrNoFreeConns)
	})
}

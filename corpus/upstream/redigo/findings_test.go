package redigo_test

import (
	"context"
	"errors"
	"testing"

	"github.com/gomodule/redigo/redis"
)

// What pool.no-crash reports, shown without the framework: a caller whose context has ended
// gives its turn back, on the channel that Close has closed. A select decides, so it takes a few tries.
func TestFindingGetAfterClosePanics(t *testing.T) {
	p := &redis.Pool{MaxActive: 1, Wait: true, Dial: func() (redis.Conn, error) { return nil, errors.New("unused") }}
	_ = p.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	defer func() {
		if recover() == nil {
			t.Error("GetContext returned; the finding says that it panics")
		}
	}()
	for range 200 {
		_, _ = p.GetContext(ctx)
	}
}

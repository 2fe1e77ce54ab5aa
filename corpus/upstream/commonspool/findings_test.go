package commonspool_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	commons "github.com/jolestar/go-commons-pool/v2"
)

// slowPool holds one object, which takes a second to make. Making it ends with outcome.
func slowPool(ctx context.Context, outcome func() error) *commons.ObjectPool {
	config := commons.NewDefaultPoolConfig()
	config.MaxTotal = 1
	return commons.NewObjectPool(ctx, commons.NewPooledObjectFactorySimple(func(context.Context) (any, error) {
		time.Sleep(time.Second)
		return new(int), outcome()
	}), config)
}

// What pool.no-stranded-waiter reports, shown without the framework: a create that
// fails gives its slot back, and tells no one who is waiting.
func TestFindingAFailedCreateStrandsAWaiter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		creates := 0
		p := slowPool(t.Context(), func() error { creates++; return errors.New("refused") })
		go func() { _, _ = p.BorrowObject(t.Context()) }()
		synctest.Wait()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err := p.BorrowObject(ctx)
		synctest.Wait()
		if ctx.Err() == nil || creates != 1 {
			t.Errorf("got %v after %d creates; the finding says that it waits out the hour on an empty pool", err, creates)
		}
	})
}

// What pool.destroyed-once reports: AddObject does not look again whether the pool is open.
func TestFindingAddObjectDuringCloseLeaks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := slowPool(t.Context(), func() error { return nil })
		time.AfterFunc(time.Second/2, func() { p.Close(t.Context()) })
		if err := p.AddObject(t.Context()); err != nil || !p.IsClosed() || p.GetNumIdle() != 1 {
			t.Errorf("got %v with %d idle; the finding says that the closed pool keeps one", err, p.GetNumIdle())
		}
	})
}

package ants_test

import (
	"context"
	"testing"

	"github.com/panjf2000/ants/v2"

	"github.com/shakedown/shakedown/contract/workertest"
	"github.com/shakedown/shakedown/fuzz"
	"github.com/shakedown/shakedown/props"
)

func pool(name string, whenFull workertest.WhenFull) workertest.Target {
	return workertest.Target{
		Name: name,
		New: func(_ context.Context, c workertest.Config) (workertest.Ops, error) {
			p, err := ants.NewPool(c.Size, ants.WithNonblocking(whenFull == workertest.Refuse), ants.WithPanicHandler(func(any) {}))
			if err != nil {
				return workertest.Ops{}, err
			}
			return workertest.Ops{Submit: p.Submit, Resize: p.Tune, Close: p.Release}, nil
		},
		WhenFull: whenFull, OnClose: workertest.NoWait, RecoversPanic: true, SurvivesGoexit: true,
	}
}

func TestBlocking(t *testing.T)    { props.Check(t, pool("ants", workertest.Block)) }
func TestNonblocking(t *testing.T) { props.Check(t, pool("ants-nonblocking", workertest.Refuse)) }

func FuzzBlocking(f *testing.F) { fuzz.Check(f, pool("ants", workertest.Block)) }

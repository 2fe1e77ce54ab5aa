package pooltest_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/pooltest"
	"github.com/shakedown/shakedown/internal/repotest/thorough"
	"github.com/shakedown/shakedown/internal/sim"
	"github.com/shakedown/shakedown/props"
)

// httpClient allows limit(Size) connections, and gives up on a request after timeout.
func httpClient(limit func(int) int, timeout time.Duration) pooltest.Target {
	return pooltest.Target{
		Name: "http", FreesBeforeClose: true, RefusesWhenFull: timeout > 0,
		Connect: func(c pooltest.Config, addr string) (pooltest.Client, error) {
			client := &http.Client{Timeout: timeout, Transport: &http.Transport{
				MaxConnsPerHost: limit(c.Size), MaxIdleConnsPerHost: c.Size, IdleConnTimeout: c.IdleTimeout,
			}}
			return pooltest.Client{Do: post(client, addr)}, nil
		},
	}
}

func post(client *http.Client, addr string) func(context.Context, string) error {
	return func(ctx context.Context, tag string) error {
		req, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+addr, strings.NewReader(tag))
		resp, err := client.Do(req)
		if err != nil {
			return err
		}
		return resp.Body.Close()
	}
}

func exactly(size int) int { return size }

func TestCorrectClientsPass(t *testing.T) {
	for _, timeout := range []time.Duration{0, 300 * time.Millisecond} {
		t.Run(fmt.Sprint("timeout ", timeout), func(t *testing.T) {
			t.Parallel()
			r := props.Search(t, httpClient(exactly, timeout), props.Effort(0.3))
			for _, result := range r.With(contract.Violated, contract.Inconclusive, contract.NotExercised) {
				t.Error(result)
			}
		})
	}
}

func TestAClientThatFreesBeforeCloseIsStillHeldToItsSize(t *testing.T) {
	const name = "pool.within-size"
	for flaw, limit := range map[string]func(int) int{"no limit": func(int) int { return 0 }, "one more": func(n int) int { return n + 1 }} {
		for size := 1; size <= 1000/sim.Slowdown; size *= 10 {
			t.Run(fmt.Sprint(flaw, " ", size), func(t *testing.T) {
				if size > 10 {
					thorough.Only(t)
				}
				t.Parallel()
				target := httpClient(limit, 0)
				target.Configs = []pooltest.Config{{Size: size}}
				if result := props.Search(t, target, props.Until(name)).Result(name); result.Verdict != contract.Violated {
					t.Error(result)
				}
			})
		}
	}
}

func TestAClientThatCapsOnlyTheIdleIsHeldToThat(t *testing.T) {
	for name, c := range map[string]struct {
		extra  int
		closes bool
		breaks string
	}{
		"correct":       {0, true, ""},
		"one more":      {1, true, "pool.within-size"},
		"closes no one": {0, false, "pool.destroyed-once"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			target := pooltest.Target{Name: "idle", Takes: pooltest.SizeOnly, CapsIdleOnly: true, ClosesIdleOnly: true, FreesBeforeClose: true}
			target.Connect = func(config pooltest.Config, addr string) (pooltest.Client, error) {
				transport := &http.Transport{MaxIdleConnsPerHost: config.Size + c.extra}
				client := pooltest.Client{Do: post(&http.Client{Transport: transport}, addr), Close: func() {}}
				if c.closes {
					client.Close = transport.CloseIdleConnections
				}
				return client, nil
			}
			r := props.Search(t, target, props.Effort(0.2), props.Until(c.breaks))
			if c.breaks != "" && r.Result(c.breaks).Verdict != contract.Violated {
				t.Error(r.Result(c.breaks))
			}
			if c.breaks == "" && (len(r.Bugs()) > 0 || r.Result("pool.within-size").Verdict != contract.Held) {
				t.Error(r.Results)
			}
		})
	}
}

func TestAServerOfAnotherProtocolIsNamed(t *testing.T) {
	target := httpClient(exactly, 0)
	target.Serve = pooltest.Reply("+OK\r\n")
	r := props.Search(t, target)
	if bugs := r.Bugs(); len(bugs) != 1 || !strings.Contains(bugs[0].String(), "Serve must speak") || len(r.With(contract.Held)) > 0 {
		t.Errorf("got %v, want only pool.connects broken, and nothing held", r.Results)
	}
}

// pinging has one connection, which it pings before each request but the first.
func pinging(serve func(net.Conn)) pooltest.Target {
	return pooltest.Target{
		Name: "pinging", Configs: []pooltest.Config{{Size: 1}}, Takes: pooltest.SizeOnly, Serve: serve, IgnoresContext: true,
		Connect: func(_ pooltest.Config, addr string) (pooltest.Client, error) {
			var mu sync.Mutex
			var conn net.Conn
			ask := func(line string) error {
				_, _ = fmt.Fprintln(conn, line) // the read fails too
				_, err := conn.Read(make([]byte, 1))
				if err != nil {
					_ = conn.Close()
					conn = nil
				}
				return err
			}
			return pooltest.Client{Do: func(_ context.Context, tag string) (err error) {
				mu.Lock()
				defer mu.Unlock()
				if conn == nil || ask("PING") != nil {
					if conn, err = net.Dial("tcp", addr); err != nil {
						return err
					}
				}
				return ask(tag)
			}}, nil
		},
	}
}

func TestAClientIsNotBlamedForAPingThatReplyLeavesUnanswered(t *testing.T) {
	r := props.Search(t, pinging(pooltest.Reply("+")), props.Effort(0.05))
	if doubted := r.With(contract.Inconclusive); len(r.With(contract.Violated)) > 0 || len(doubted) == 0 || !strings.Contains(doubted[0].Reason, `"PING\n"`) {
		t.Errorf("got %v, want no violation, and the ping named as the cause of doubt", r.Results)
	}
	everyLine := func(conn net.Conn) {
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			_, _ = io.WriteString(conn, "+") // the next read fails too
		}
	}
	for _, result := range props.Search(t, pinging(everyLine), props.Effort(0.05)).With(contract.Violated, contract.Inconclusive) {
		t.Errorf("with a server that answers it, got %v", result)
	}
}

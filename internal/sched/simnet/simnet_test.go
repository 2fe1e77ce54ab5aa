//go:build unix

package simnet_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/shakedown/shakedown/contract"
	"github.com/shakedown/shakedown/contract/racetest"
	"github.com/shakedown/shakedown/props"
	"github.com/shakedown/shakedown/report"
)

func search(t *testing.T, run func() error) *report.Report {
	t.Helper()
	return props.Search(t, racetest.Target{Name: "net", Run: run, MaxDelay: time.Nanosecond}, props.Effort(0.01))
}

func holds(t *testing.T, run func() error) {
	t.Helper()
	if r := search(t, run); len(r.With(contract.Held)) != len(r.Results) {
		t.Error(r.Results)
	}
}

func want(got, wanted error) error {
	if !errors.Is(got, wanted) {
		return fmt.Errorf("got %v, want %v", got, wanted) //nolint:errorlint // neither is the cause
	}
	return nil
}

func read(c net.Conn) error {
	_, err := c.Read(make([]byte, 1))
	return err
}

// zeros is more than any system buffers.
var zeros = make([]byte, 16<<20)

func write(c net.Conn, n int) error {
	_, err := c.Write(zeros[:n])
	return err
}

// peek returns what a client learns from a look at the descriptor.
func peek(c *net.TCPConn) (seen error) {
	raw, err := c.SyscallConn()
	if err != nil {
		return err
	}
	err = raw.Read(func(fd uintptr) bool {
		var n int
		if n, _, seen = syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK); n == 0 && seen == nil {
			seen = io.EOF
		}
		return true
	})
	return errors.Join(err, seen)
}

// Each of these runs on the machine's loopback too, which shows what it should want.
var behaviours = map[string]func(client, server *net.TCPConn) error{
	"a write is buffered": func(client, server *net.TCPConn) error {
		return errors.Join(write(client, 1000), client.Close(), read(server))
	},
	"a full buffer blocks": func(client, _ *net.TCPConn) error {
		return errors.Join(client.SetWriteDeadline(time.Now().Add(50*time.Millisecond)), want(write(client, len(zeros)), os.ErrDeadlineExceeded))
	},
	"a long write goes through": func(client, server *net.TCPConn) error {
		go func() { _, _ = (&net.Buffers{make([]byte, 300<<10), {1}}).WriteTo(client); _ = client.Close() }()
		if n, err := io.Copy(io.Discard, server); n != 300<<10+1 {
			return fmt.Errorf("read %d bytes: %w", n, err)
		}
		return nil
	},
	"a deadline can be moved": func(client, server *net.TCPConn) error {
		time.AfterFunc(time.Millisecond, func() { _ = client.SetReadDeadline(time.Now()) })
		return errors.Join(want(read(client), os.ErrDeadlineExceeded), client.SetDeadline(time.Time{}), write(server, 1), read(client))
	},
	"half of it can be closed": func(client, server *net.TCPConn) error {
		return errors.Join(client.CloseWrite(), want(read(server), io.EOF), write(server, 1), read(client), want(write(client, 1), syscall.EPIPE))
	},
	"close ends a read": func(client, _ *net.TCPConn) error {
		time.AfterFunc(time.Millisecond, func() { _ = client.Close() })
		return errors.Join(want(read(client), net.ErrClosed), want(client.Close(), net.ErrClosed))
	},
	"no lingering is a reset": func(client, server *net.TCPConn) error {
		return errors.Join(server.SetLinger(0), server.Close(), want(read(client), syscall.ECONNRESET), want(write(client, 1), syscall.EPIPE))
	},
	"a closed peer takes one write": func(client, server *net.TCPConn) error {
		return errors.Join(server.Close(), want(read(client), io.EOF), write(client, 1), want(write(client, 1), syscall.EPIPE))
	},
	"the descriptor tells": func(client, server *net.TCPConn) error {
		return errors.Join(client.SetKeepAlive(true), want(peek(client), syscall.EAGAIN), write(server, 2), read(client), peek(client),
			read(client), server.Close(), want(read(client), io.EOF), want(peek(client), io.EOF))
	},
	"the ends agree": func(client, server *net.TCPConn) error {
		if a, b := client.LocalAddr().(*net.TCPAddr), server.RemoteAddr(); a.String() != b.String() {
			return fmt.Errorf("%v is seen as %v", a, b)
		}
		return nil
	},
}

func connected(use func(client, server *net.TCPConn) error) error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer func() { _ = l.Close() }()
	client, dialErr := net.Dial("tcp", l.Addr().String())
	server, acceptErr := l.Accept()
	if err := errors.Join(dialErr, acceptErr); err != nil {
		return err
	}
	defer func() { _, _ = client.Close(), server.Close() }()
	return use(client.(*net.TCPConn), server.(*net.TCPConn))
}

func TestConnectionsBehaveAsTheSystemsDo(t *testing.T) {
	for name, behaviour := range behaviours {
		t.Run(name, func(t *testing.T) {
			holds(t, func() error { return connected(behaviour) })
			if err := connected(behaviour); err != nil {
				t.Error("on the system's loopback:", err)
			}
		})
	}
}

func get(client *http.Client, url string) error {
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, resp.Body)
	return errors.Join(err, resp.Body.Close())
}

func TestHTTPRunsInVirtualTime(t *testing.T) {
	holds(t, func() error {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Hour) }))
		defer server.Close()
		return errors.Join(get(http.DefaultClient, server.URL), want(get(&http.Client{Timeout: time.Minute}, server.URL), context.DeadlineExceeded))
	})
}

func TestNamesAndPathsAreTheRunsOwn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "socket")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	holds(t, func() (err error) {
		for _, c := range [][3]string{{"tcp", "db.test:5432", "DB.test.:5432"}, {"tcp", ":80", "any.test:80"}, {"tcp", ":81", "localhost:81"}, {"unix", path, path}} {
			l, listenErr := net.Listen(c[0], c[1])
			_, again := net.Listen(c[0], c[1])
			_, dialErr := net.Dial(c[0], c[2])
			if err = errors.Join(err, listenErr, want(again, syscall.EADDRINUSE), dialErr); err == nil {
				err = l.Close()
				_, late := net.Dial(c[0], c[2])
				err = errors.Join(err, want(late, syscall.ECONNREFUSED))
			}
		}
		_, noHost := net.LookupHost("nowhere.invalid")
		if dns, ok := errors.AsType[*net.DNSError](noHost); !ok || !dns.IsNotFound {
			return fmt.Errorf("got %w, want no such host", noHost)
		}
		_, kept := os.Stat(path)
		return errors.Join(err, kept)
	})
}

func TestAServerOutsideIsNeitherReachedNorBlamed(t *testing.T) {
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("reached") }))
	defer outside.Close()
	r := search(t, func() error {
		_, err := net.Dial("tcp", outside.Listener.Addr().String())
		return err
	})
	if reason := r.Results[0].Reason; len(r.With(contract.Inconclusive)) != len(r.Results) || !strings.Contains(reason, "at simnet_test.go:") || !strings.Contains(reason, "dials 127.0.0.1:") {
		t.Errorf("got %v, want all inconclusive, with the line of the dial", r.Results)
	}
}

func TestARaceOnAConnectionIsFoundAtItsLine(t *testing.T) {
	r := search(t, func() error {
		return connected(func(client, server *net.TCPConn) error {
			var wg sync.WaitGroup
			for _, word := range []string{"a", "b"} {
				wg.Go(func() {
					_, _ = io.WriteString(client, word)
					_, _ = io.WriteString(client, "\n")
				})
			}
			wg.Wait()
			if line, _ := bufio.NewReader(server).ReadString('\n'); len(line) != 2 {
				return fmt.Errorf("got the line %q", line)
			}
			return nil
		})
	})
	if text := r.Result("race.returns-nil").String(); !strings.Contains(text, `stops before a network call:  _, _ = io.WriteString(client, "\n")`) {
		t.Errorf("got %s", text)
	}
}

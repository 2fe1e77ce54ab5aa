package fission

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

const (
	attempts  = 5
	firstWait = time.Second // doubled after each attempt
	maxReply  = 4 << 10
	// tapTimeout bounds one attempt to release or renew, which an executor answers from memory.
	tapTimeout = 5 * time.Second
)

// A Client calls an executor. It tries five times, with waits of 1, 2, 4 and 8
// seconds, while the answer is a transport error, 429 or 5xx.
type Client struct {
	URL  string
	HTTP *http.Client
}

// A StatusError is an answer other than 200.
type StatusError struct {
	Code    int
	Message string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the executor answered %d: %s", e.Code, e.Message)
}

// Acquire returns the ip:port of a pod that runs fn. The name of the lease must
// be new and hard to guess. Release it even if Acquire fails, as only the reply
// may have been lost. With no name, the request has no [LeaseHeader].
func (c Client) Acquire(ctx context.Context, fn Function, lease string) (address string, err error) {
	err = retry(ctx, func() error {
		if address, err = post(ctx, c, AcquirePath, lease, fn); err != nil {
			return err
		}
		if _, err := netip.ParseAddrPort(address); err != nil {
			return fmt.Errorf("the executor answered %q, which is no ip:port", address)
		}
		return nil
	})
	return address, err
}

// Release ends a lease.
func (c Client) Release(ctx context.Context, tap Tap) error {
	return retry(ctx, func() error { return postTap(ctx, c, ReleasePath, tap) })
}

// Renew gives each lease its whole time again.
func (c Client) Renew(ctx context.Context, taps ...Tap) error {
	return retry(ctx, func() error { return postTap(ctx, c, RenewPath, taps) })
}

func retry(ctx context.Context, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		status, answered := errors.AsType[*StatusError](err)
		final := answered && status.Code < 500 && status.Code != http.StatusTooManyRequests
		if err == nil || final || attempt == attempts {
			return err
		}
		select {
		case <-time.After(firstWait << (attempt - 1)):
		case <-ctx.Done():
			return fmt.Errorf("%w (gave up: %w)", err, ctx.Err())
		}
	}
}

func postTap[B Tap | []Tap](ctx context.Context, c Client, path string, body B) error {
	ctx, cancel := context.WithTimeout(ctx, tapTimeout)
	defer cancel()
	_, err := post(ctx, c, path, "", body)
	return err
}

func post[B Function | Tap | []Tap](ctx context.Context, c Client, path, lease string, body B) (string, error) {
	text, err := json.Marshal(body)
	if err != nil {
		return "", err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(text))
	if err != nil {
		return "", err
	}
	req.Header.Set("Content-Type", "application/json")
	if lease != "" {
		req.Header.Set(LeaseHeader, lease)
	}
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close() //nolint:errcheck // it has been read
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return "", fmt.Errorf("reading the executor's reply: %w", err)
	}
	if resp.StatusCode != http.StatusOK {
		return "", &StatusError{resp.StatusCode, strings.TrimSpace(string(reply))}
	}
	return string(reply), nil
}

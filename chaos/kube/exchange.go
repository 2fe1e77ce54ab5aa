package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"sync"
	"syscall"
)

// flushAt is how much of a reply net/http holds before it sends any.
const flushAt = 4096

// An exchange is one request on the network, and the handler's ResponseWriter.
type exchange struct {
	req     *http.Request      // the caller's
	cancel  context.CancelFunc // ends the handler's context
	replied sync.Once
	reply   chan reply
	body    *pipe

	// These belong to the handler.
	header  http.Header
	resp    *http.Response // set by WriteHeader
	length  int64          // as the handler declared it, or -1
	written int64
	pending []byte
	flushed bool
}

type reply struct {
	resp *http.Response
	err  error
}

func newExchange(req *http.Request, cancel context.CancelFunc) *exchange {
	return &exchange{
		req: req, cancel: cancel, reply: make(chan reply, 1), body: newPipe(req.Context(), cancel),
		header: http.Header{}, length: -1,
	}
}

func (x *exchange) run(h http.Handler, in *http.Request) {
	body := in.Body
	defer func() {
		_ = recover()
		x.drop(io.EOF) // This changes nothing for a reply that is complete.
		_ = body.Close()
	}()
	h.ServeHTTP(x, in)
	x.WriteHeader(http.StatusOK)
	if !x.flushed && x.length < 0 {
		x.resp.ContentLength = x.written
	}
	x.Flush()
	if x.written >= x.length || x.req.Method == http.MethodHead {
		x.body.end(io.EOF)
	}
}

// drop cuts the connection. The caller gets err if it has no response yet.
func (x *exchange) drop(err error) {
	x.answer(nil, err)
	x.body.end(io.ErrUnexpectedEOF)
	x.cancel()
}

// answer ends the caller's wait. One that has left gets its own error, and not
// whatever its leaving made the handler do.
func (x *exchange) answer(resp *http.Response, err error) {
	x.replied.Do(func() {
		if left := x.req.Context().Err(); left != nil {
			resp, err = nil, left
		}
		x.reply <- reply{resp, err}
	})
}

func (x *exchange) Header() http.Header { return x.header }

func (x *exchange) WriteHeader(code int) {
	if x.resp != nil {
		return
	}
	if code < 100 || code > 999 {
		panic(fmt.Sprintf("invalid WriteHeader code %v", code))
	}
	if code < http.StatusOK {
		return // The final status is still to come.
	}
	x.resp = newResponse(code, x.header.Clone(), x.body)
	x.resp.Request = x.req
	if n, err := strconv.ParseInt(x.header.Get("Content-Length"), 10, 64); err == nil {
		x.length, x.resp.ContentLength = n, n
	}
}

func (x *exchange) Write(data []byte) (int, error) {
	x.WriteHeader(http.StatusOK)
	switch code := x.resp.StatusCode; {
	case code == http.StatusNoContent || code == http.StatusNotModified:
		return 0, http.ErrBodyNotAllowed
	case x.length >= 0 && x.written+int64(len(data)) > x.length:
		return 0, http.ErrContentLength
	}
	x.written += int64(len(data))
	if x.req.Method != http.MethodHead {
		x.pending = append(x.pending, data...)
	}
	if len(x.pending) >= flushAt {
		if x.body.ended() {
			return 0, syscall.EPIPE
		}
		x.Flush()
	}
	return len(data), nil
}

func (x *exchange) Flush() {
	x.WriteHeader(http.StatusOK)
	if !x.flushed {
		if _, set := x.resp.Header["Content-Type"]; !set && len(x.pending) > 0 {
			x.resp.Header.Set("Content-Type", http.DetectContentType(x.pending))
		}
		x.flushed = true
		x.answer(x.resp, nil)
	}
	x.body.write(x.pending)
	x.pending = x.pending[:0]
	if x.written == x.length {
		x.body.end(io.EOF)
	}
}

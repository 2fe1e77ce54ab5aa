package pooltest

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"

	"github.com/shakedown/shakedown/contract/network"
)

// serverAddr is a literal, so that no client sends its requests to a proxy.
const serverAddr = "127.0.0.1:7000"

const tagStart, tagEnd = "shakedown", "x"

var tagPattern = regexp.MustCompile(tagStart + `([0-9]+)` + tagEnd)

func (c caller) tag() string { return tagStart + strconv.Itoa(int(c)) + tagEnd }

// Reply returns a Target.Serve that answers each tagged request with the same text, and
// nothing else. That is enough for a client that sends no handshake and no ping.
func Reply(text string) func(net.Conn) {
	return func(conn net.Conn) {
		if end, ok := conn.(serverEnd); ok {
			end.answersOnlyTags()
		}
		requests := bufio.NewScanner(conn)
		requests.Split(afterTag)
		for requests.Scan() {
			_, _ = io.WriteString(conn, text) // the next read fails too
		}
	}
}

func afterTag(data []byte, _ bool) (advance int, tag []byte, _ error) {
	if at := tagPattern.FindIndex(data); at != nil {
		return at[1], data[at[0]:at[1]], nil
	}
	const longestTag = len(tagStart) + 20
	return max(0, len(data)-longestTag), nil, nil
}

// tagIn returns the caller whose tag is in data, or 0.
func tagIn(data []byte) caller {
	if !bytes.Contains(data, []byte(tagStart)) {
		return 0
	}
	var n int
	if match := tagPattern.FindSubmatch(data); match != nil {
		n, _ = strconv.Atoi(string(match[1])) // one that overflows is nobody's
	}
	return caller(n)
}

var serveHTTP = Reply("HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")

// connect starts the server, and builds the client. It needs no lock.
func (d *driver) connect() (Ops, error) {
	if !network.Simulated() {
		return Ops{}, errors.New("a pool with Connect needs the scheduler's network, and this is the stock runtime")
	}
	listener, err := net.Listen("tcp", serverAddr)
	if err != nil {
		return Ops{}, err
	}
	d.listener, d.requests = listener, map[caller]*call{}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go d.serve(conn)
		}
	}()
	network.Intercept(d.dial)
	client, err := d.Connect(d.config, serverAddr)
	if err == nil && client.Do == nil {
		err = errors.New("its Client has no Do")
	}
	d.send = client.Do
	ops := Ops{Resize: client.Resize, Close: client.Close}
	if client.Retire != nil {
		ops.Retire = func(string) { client.Retire() }
	}
	return ops, err
}

// A serverEnd is the connection that Target.Serve is given.
type serverEnd struct {
	net.Conn
	driver *driver
}

// resource needs the lock, and returns nil if the pool has closed the connection.
func (e serverEnd) resource() *Resource {
	from, all := e.RemoteAddr().String(), e.driver.resources
	if i := slices.IndexFunc(all, func(r *Resource) bool { return r.wire != nil && r.wire.client == from }); i >= 0 {
		return all[i]
	}
	return nil
}

// answersOnlyTags takes the lock.
func (e serverEnd) answersOnlyTags() {
	e.driver.lock()
	defer e.driver.mu.Unlock()
	if r := e.resource(); r != nil {
		r.wire.onlyTags = true
	}
}

// excuseUnanswered is for a pool that may be waiting for an answer which [Reply] will never give.
// Bytes that a tag follows at the same instant were only the start of a request.
func (d *driver) excuseUnanswered() {
	if d.run.Now() == d.untaggedAt {
		return
	}
	if i := slices.IndexFunc(d.untagged, func(w *wire) bool { return w.untagged != "" }); i >= 0 {
		d.run.Excuse("the client sent %.40q, which is no tagged request, and the server answers only those: "+
			"set Serve to a function that answers it, or turn the client's pings off", d.untagged[i].untagged)
	}
	d.untagged = nil
}

// serve takes the lock once the server has had enough of the connection, which the pool
// then has no reason to keep.
func (d *driver) serve(conn net.Conn) {
	end := serverEnd{conn, d}
	if d.Serve == nil {
		serveHTTP(end)
	} else {
		d.Serve(end)
	}
	d.lock()
	if r := end.resource(); r != nil {
		r.mayBeDropped, r.wire.dead = true, true
	}
	d.mu.Unlock()
	_ = conn.Close() // a fault may have done so
}

// stopServer lets the goroutines of both sides end. It takes the lock.
func (d *driver) stopServer() {
	if d.listener == nil {
		return
	}
	_ = d.listener.Close() // it is open
	d.lock()
	defer d.mu.Unlock()
	d.finished = true
	for _, r := range d.resources {
		if r.wire != nil {
			r.wire.Reset()
		}
	}
}

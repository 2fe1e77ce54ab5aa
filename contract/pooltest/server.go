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

// Reply returns a Target.Serve that answers each request with the same text. That is
// enough for a protocol with no handshake.
func Reply(text string) func(net.Conn) {
	return func(conn net.Conn) {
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

// serve takes the lock once the server has had enough of the connection, which the pool
// then has no reason to keep.
func (d *driver) serve(conn net.Conn) {
	if d.Serve == nil {
		serveHTTP(conn)
	} else {
		d.Serve(conn)
	}
	d.lock()
	from := conn.RemoteAddr().String()
	if i := slices.IndexFunc(d.resources, func(r *Resource) bool { return r.wire != nil && r.wire.client == from }); i >= 0 {
		d.resources[i].mayBeDropped, d.resources[i].wire.dead = true, true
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

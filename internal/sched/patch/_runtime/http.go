package runtime

type batonRouter interface {
	// Route returns what is to carry a request in place of the transport, or nil.
	Route(*Transport, *Request) RoundTripper
	// Wrap returns what is to serve a request in place of a server's handler.
	Wrap(Handler) Handler
}

func batonRoute(t *Transport, req *Request) RoundTripper {
	if host, ok := batonHost().(batonRouter); ok && t != nil && req.URL != nil {
		return host.Route(t, req)
	}
	return nil
}

func batonWrap(h Handler) Handler {
	if host, ok := batonHost().(batonRouter); ok {
		return host.Wrap(h)
	}
	return h
}

package fault

import "net/http"

const (
	secretHeader = "Shakedown-Secret" //nolint:gosec // the name of a header
	whereHeader  = "Shakedown-Panic"
	idHeader     = "Shakedown-Id"
	answerHeader = "Shakedown-Panicked"
	maxID        = 64
)

// An Order asks a [Middleware] for one panic. Experiments send it, and so may a test.
type Order struct {
	Secret string
	// Where is "entry", "first-write", "mid-body", or "point:" and the name of a [Point].
	Where string
	// ID tells this order from others, in 1 to 64 bytes.
	ID string
}

// Place adds the order to the header of a request.
func (o Order) Place(request http.Header) {
	o.Ask(request)
	request.Set(whereHeader, o.Where)
}

// Ask makes a request ask whether the panic happened. Only the process that
// panicked knows.
func (o Order) Ask(request http.Header) {
	request.Set(secretHeader, o.Secret)
	request.Set(idHeader, o.ID)
}

// Confirmed reports whether the reply to [Order.Ask] says that it did.
func (o Order) Confirmed(reply http.Header) bool {
	return o.ID != "" && reply.Get(answerHeader) == o.ID
}

package fault

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
)

// Deployed services read these, whatever the version of the command that sends
// them, so they must never change.
const (
	secretHeader = "Shakedown-Secret"
	whereHeader  = "Shakedown-Panic"
	idHeader     = "Shakedown-Id"
	answerHeader = "Shakedown-Panicked"
	maxID        = 64
)

// remembered is how many of the latest panics a middleware can confirm.
const remembered = 1024

// Middleware lets an experiment on a real cluster make next panic: on entry, at
// its first write, halfway through its body, or at a [Point]. Put it inside
// whatever recovers the service's panics.
//
// It acts only on a request with the secret in its Shakedown-Secret header, and an
// empty secret turns it off. Shakedown-Panic says where: "entry", "first-write",
// "mid-body", or "point:" and the name of a Point. Shakedown-Id names that panic,
// in up to 64 bytes. None of the three reaches next.
//
// A request with no Shakedown-Panic asks whether that panic happened. It is answered
// without calling next, and with the name in Shakedown-Panicked if it did.
func Middleware(secret string, next http.Handler) http.Handler {
	return &middleware{on: secret != "", secret: sha256.Sum256([]byte(secret)), next: next}
}

type middleware struct {
	on     bool
	secret [sha256.Size]byte // hashed, so that a comparison does not give its length away
	next   http.Handler

	mu    sync.Mutex
	fired []string
}

func (m *middleware) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	secret, where, id := r.Header.Get(secretHeader), r.Header.Get(whereHeader), r.Header.Get(idHeader)
	if secret == "" && where == "" && id == "" {
		m.next.ServeHTTP(w, r)
		return
	}
	r = r.Clone(r.Context())
	for _, name := range []string{secretHeader, whereHeader, idHeader} {
		r.Header.Del(name)
	}
	sum := sha256.Sum256([]byte(secret))
	switch {
	case !m.on || subtle.ConstantTimeCompare(sum[:], m.secret[:]) != 1 || len(id) > maxID:
		m.next.ServeHTTP(w, r)
	case where == "":
		m.answer(w, id)
	default:
		m.inject(w, r, where, id)
	}
}

func (m *middleware) inject(w http.ResponseWriter, r *http.Request, where, id string) {
	// A context can outlive its request, and nothing would recover a panic then.
	var spent atomic.Bool
	defer spent.Store(true)
	fire := func() {
		if !spent.Swap(true) {
			m.remember(id)
			panic(Panic{Site: where})
		}
	}
	switch where {
	case "entry":
		fire()
	case "first-write", "mid-body":
		w = &writer{ResponseWriter: w, midBody: where == "mid-body", spent: &spent, fire: fire}
	default:
		r = r.WithContext(WithHook(r.Context(), func(name string) {
			if "point:"+name == where {
				fire()
			}
		}))
	}
	m.next.ServeHTTP(w, r)
}

func (m *middleware) remember(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fired = append(m.fired[max(0, len(m.fired)-remembered+1):], id)
}

func (m *middleware) answer(w http.ResponseWriter, id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w.Header().Set("Cache-Control", "no-store")
	if slices.Contains(m.fired, id) {
		w.Header().Set(answerHeader, id)
	}
	w.WriteHeader(http.StatusNoContent)
}

// A writer panics at the first write of a reply, or halfway through its body.
type writer struct {
	http.ResponseWriter
	midBody bool
	spent   *atomic.Bool
	fire    func()
}

func (w *writer) WriteHeader(status int) {
	if !w.midBody {
		w.fire()
	}
	w.ResponseWriter.WriteHeader(status)
}

func (w *writer) Write(p []byte) (int, error) {
	if !w.midBody {
		w.fire()
	} else if len(p) > 0 && !w.spent.Load() {
		_, _ = w.ResponseWriter.Write(p[:len(p)/2])
		w.Flush()
		w.fire()
	}
	return w.ResponseWriter.Write(p)
}

func (w *writer) Flush() {
	if !w.midBody {
		w.fire()
	}
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *writer) Unwrap() http.ResponseWriter { return w.ResponseWriter }

package servicebugs

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	acquirePath = "/v2/getServiceForFunction"
	releasePath = "/v2/unTapService"
	// remembered is longer than any fault keeps the router retrying.
	remembered = time.Hour
)

// A message is a call from the router to the executor.
type message struct {
	// ID is the same in each retry of one call. It does not tie a release to its acquire.
	ID       string   `json:"id"`
	Function function `json:"function"`
	Address  string   `json:"address,omitempty"`
}

// replies remembers what each call was answered. A bare count of leases goes
// wrong at any lost or repeated message, and that weakness, shared by every
// specimen, would be found in place of their own flaws.
type replies struct {
	mu   sync.Mutex
	byID map[string]*reply
}

type reply struct {
	// turn is held by the one copy of the call that is being served.
	turn chan struct{}
	done bool
	text string
	err  error
}

// once serves each call at most once, unless that panics.
func (rs *replies) once(serve func(context.Context, message) (string, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		var m message
		if err := json.NewDecoder(req.Body).Decode(&m); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r := rs.to(m.ID)
		r.turn <- struct{}{}
		defer func() { <-r.turn }()
		if !r.done {
			r.text, r.err = serve(req.Context(), m)
			r.done = true
		}
		if r.err != nil {
			http.Error(w, r.err.Error(), http.StatusInternalServerError)
			return
		}
		fmt.Fprint(w, r.text)
	}
}

func (rs *replies) to(id string) *reply {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byID[id] == nil {
		rs.byID[id] = &reply{turn: make(chan struct{}, 1)}
		time.AfterFunc(remembered, func() {
			rs.mu.Lock()
			defer rs.mu.Unlock()
			delete(rs.byID, id)
		})
	}
	return rs.byID[id]
}

package servicebugs

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	tries       = 5
	longestWait = 8 * time.Second
)

// A router asks the executor for a pod, forwards a request to it, and releases it.
type router struct {
	Config
	flaws flaws
	life  context.Context
	// addresses is used only by the flaw cachedAddress.
	addresses sync.Map
}

func (r *router) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	m, err := r.Kube.CoreV1().ConfigMaps(req.PathValue("namespace")).Get(req.Context(), req.PathValue("name"), metav1.GetOptions{})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	fn, err := functionOf(m)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	var text string
	<-r.detach(req.Context(), func(ctx context.Context) {
		for try := 1; ; try++ {
			text, err = r.forward(ctx, fn)
			if err == nil || try == tries || !sleep(req.Context(), time.Second) {
				return
			}
		}
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	fmt.Fprint(w, text)
}

// detach runs f on a goroutine that only shutdown cancels, so that a lease is
// given back whatever becomes of the caller. The channel is closed when f returns.
func (r *router) detach(ctx context.Context, f func(context.Context)) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer context.AfterFunc(r.life, cancel)()
		f(ctx)
	}()
	return done
}

func (r *router) forward(ctx context.Context, fn function) (string, error) {
	if address, ok := r.addresses.Load(functionName); ok {
		if text, err := send(ctx, r.HTTP, http.MethodGet, fmt.Sprint("http://", address), nil); err == nil {
			return text, nil
		}
	}
	address, err := r.call(ctx, acquirePath, message{Function: fn})
	if err != nil {
		return "", err
	}
	defer r.detach(ctx, func(ctx context.Context) {
		if r.flaws.has(releaseKey) {
			fn.Generation = 0
		}
		_, _ = r.call(ctx, releasePath, message{Function: fn, Address: address}) // fails only at shutdown
	})
	if r.flaws.has(cachedAddress) {
		r.addresses.Store(functionName, address)
	}
	return send(ctx, r.HTTP, http.MethodGet, "http://"+address, nil)
}

// call sends m to the executor until it answers, with waits of 1, 2, 4 and then 8s.
func (r *router) call(ctx context.Context, path string, m message) (string, error) {
	m.ID = rand.Text()
	body, err := json.Marshal(m)
	if err != nil {
		return "", err
	}
	for wait := time.Second; ; wait = min(2*wait, longestWait) {
		text, err := send(ctx, r.HTTP, http.MethodPost, r.URL+path, bytes.NewReader(body))
		if _, refused := errors.AsType[*refusal](err); err == nil || refused || !sleep(ctx, wait) {
			return text, err
		}
	}
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

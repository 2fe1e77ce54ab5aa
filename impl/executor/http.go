package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/shakedown/shakedown/chaos/fault"
	"github.com/shakedown/shakedown/impl/internal/watch"
	"github.com/shakedown/shakedown/impl/pool"
	"github.com/shakedown/shakedown/internal/reference/fission"
)

const (
	maxBody      = 2 << 20 // room for a function as large as a ConfigMap
	maxLeaseName = 128
)

func (e *Executor) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+fission.AcquirePath, e.serveAcquire)
	mux.HandleFunc("POST "+fission.ReleasePath, e.serveRelease)
	mux.HandleFunc("POST "+fission.RenewPath, e.serveRenew)
	mux.Handle("GET /metrics", e.metrics.handler)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if e.isStopping() {
			http.Error(w, errStopping.Error(), http.StatusServiceUnavailable)
		}
	})
	return mux
}

func (e *Executor) serveAcquire(w http.ResponseWriter, r *http.Request) {
	fn, ok := decode[fission.Function](w, r)
	name := r.Header.Get(fission.LeaseHeader)
	switch {
	case !ok || !checkLeaseName(w, name):
	case fn.Metadata.Name == "" || fn.Metadata.Namespace == "":
		http.Error(w, "the function needs metadata.name and metadata.namespace", http.StatusBadRequest)
	case name == "":
		e.grantUnnamed(r.Context(), w, fn.Metadata)
	default:
		e.grantNamed(r.Context(), w, fn.Metadata, name)
	}
}

// grantNamed keeps the lease if the reply fails, since another copy of the request
// may have delivered it. The client asks again or releases it, or else it expires.
func (e *Executor) grantNamed(ctx context.Context, w http.ResponseWriter, fn fission.Metadata, name string) {
	l, err := e.ledger.acquire(ctx, name, func(ctx context.Context) (*lease, error) { return e.take(ctx, fn) })
	if err == nil && !l.Resource().isFor(fn) {
		err = errLeaseTaken
	}
	if err != nil {
		e.refuse(ctx, w, err)
		return
	}
	w.Header().Set(fission.LeaseHeader, name)
	grant(ctx, w, l)
}

// grantUnnamed takes the lease back if the reply fails, since nobody else can.
func (e *Executor) grantUnnamed(ctx context.Context, w http.ResponseWriter, fn fission.Metadata) {
	l, err := e.take(ctx, fn)
	if err != nil {
		e.refuse(ctx, w, err)
		return
	}
	sent := false
	defer func() {
		if !sent {
			l.Release()
		}
	}()
	e.ledger.addUnnamed(l)
	sent = grant(ctx, w, l)
}

func (e *Executor) take(ctx context.Context, fn fission.Metadata) (*lease, error) {
	n, err := (*watch.Registry)(e.config.Registry).Namespace(ctx, fn.Namespace)
	if err != nil {
		return nil, err
	}
	t, err := e.tenant(n)
	if err != nil {
		return nil, err
	}
	fault.Point(ctx, "executor.before-acquire")
	return t.acquire(ctx, fn)
}

func grant(ctx context.Context, w http.ResponseWriter, l *lease) (sent bool) {
	fault.Point(ctx, "executor.acquired")
	address := l.Resource().address
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(address))) // or part of a port could pass for the whole
	_, err := io.WriteString(w, address)
	return err == nil
}

// refuse answers 500 even for an unknown function: the caller may have seen it
// first, and then a retry succeeds.
func (e *Executor) refuse(ctx context.Context, w http.ResponseWriter, err error) {
	code := http.StatusInternalServerError
	switch {
	case errors.Is(err, pool.ErrFull):
		code, err = http.StatusTooManyRequests, errors.New("the function is at its concurrency, and every pod is busy")
	case errors.Is(err, errLeaseEnded) || errors.Is(err, errLeaseTaken):
		code = http.StatusConflict
	case errors.Is(err, errStopping) || errors.Is(err, pool.ErrClosed):
		code = http.StatusServiceUnavailable
	case ctx.Err() == nil:
		e.config.Log.WarnContext(ctx, "no pod could be leased", "error", err)
	}
	e.metrics.refusals.WithLabelValues(strconv.Itoa(code)).Inc()
	http.Error(w, err.Error(), code)
}

func (e *Executor) serveRelease(w http.ResponseWriter, r *http.Request) {
	tap, ok := decode[fission.Tap](w, r)
	if !ok || !checkTap(w, tap) {
		return
	}
	fault.Point(r.Context(), "executor.before-release")
	if !e.ledger.release(tap) {
		e.metrics.unmatched.Inc()
	}
	fault.Point(r.Context(), "executor.released")
}

func (e *Executor) serveRenew(w http.ResponseWriter, r *http.Request) {
	taps, ok := decode[[]fission.Tap](w, r)
	if !ok {
		return
	}
	for _, tap := range taps {
		if !checkTap(w, tap) {
			return
		}
	}
	unknown := 0
	for _, tap := range taps {
		if !e.ledger.renew(tap) && (tap.Lease != "" || !e.hasWorker(tap)) {
			unknown++
		}
	}
	if unknown > 0 {
		http.Error(w, fmt.Sprintf("%d of %d are unknown", unknown, len(taps)), http.StatusNotFound)
	}
}

// hasWorker is for clients that name no lease, which may tap in batches, often after the release.
func (e *Executor) hasWorker(tap fission.Tap) bool {
	for _, t := range e.allTenants() {
		if t.namespace.Name() != tap.FnMetadata.Namespace {
			continue
		}
		for _, pod := range t.namespace.Pods() {
			if pod.Labels[labelFunction] == tap.FnMetadata.Name && t.address(pod) == strings.TrimPrefix(tap.ServiceURL, "http://") {
				return true
			}
		}
	}
	return false
}

// decode answers the request itself if it reports false, as do the checks below.
func decode[B fission.Function | fission.Tap | []fission.Tap](w http.ResponseWriter, r *http.Request) (body B, ok bool) {
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err == nil {
		err = json.Unmarshal(text, &body)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("the body is over %d bytes", maxBody), http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "bad body: "+err.Error(), http.StatusBadRequest)
	}
	return body, err == nil
}

func checkTap(w http.ResponseWriter, tap fission.Tap) bool {
	if tap.FnExecutorType != fission.ExecutorType {
		http.Error(w, "FnExecutorType must be "+fission.ExecutorType, http.StatusBadRequest)
		return false
	}
	return checkLeaseName(w, tap.Lease)
}

func checkLeaseName(w http.ResponseWriter, name string) bool {
	if len(name) > maxLeaseName {
		http.Error(w, fmt.Sprintf("the name of the lease is over %d bytes", maxLeaseName), http.StatusBadRequest)
	}
	return len(name) <= maxLeaseName
}

package service

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shakedown/shakedown/internal/reference/fission"
)

const workTime = 100 * time.Millisecond

// A runtime is the server in a pod. It runs nothing until it is specialized, and
// never a second function.
type runtime struct {
	loaded atomic.Pointer[fission.Function]
}

func newRuntime(*corev1.Pod) http.Handler { return &runtime{} }

func (p *runtime) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == fission.SpecializePath {
		p.specialize(w, r)
		return
	}
	fn := p.loaded.Load()
	if fn == nil {
		http.Error(w, "not specialized", http.StatusInternalServerError)
		return
	}
	// Like most real code, it does not stop when its caller leaves.
	time.Sleep(workTime)
	fmt.Fprint(w, greeting(fn.Metadata.Namespace, fn.Metadata.Name))
}

func (p *runtime) specialize(w http.ResponseWriter, r *http.Request) {
	var fn fission.Function
	if err := json.NewDecoder(r.Body).Decode(&fn); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else if !p.loaded.CompareAndSwap(nil, &fn) && *p.loaded.Load() != fn {
		http.Error(w, "already specialized", http.StatusConflict)
	}
}

func greeting(namespace, name string) string { return "hello from " + namespace + "/" + name }

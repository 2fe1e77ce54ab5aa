package servicebugs

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
)

// Config is what a specimen runs on. All its fields are required.
type Config struct {
	Kube kubernetes.Interface
	// HTTP reaches URL and the pods.
	HTTP *http.Client
	// URL is where the handler is served. The router calls the executor there.
	URL string
	// PodPort is where a pod serves POST /specialize, and its function at GET /.
	PodPort int
}

// StartLateLister starts the specimen "late-lister" outside an experiment, and
// returns the handler to serve at c.URL. Until ctx ends it keeps pods in every
// namespace but "default" and "kube-*", so give it a cluster of its own.
func StartLateLister(ctx context.Context, c Config) (http.Handler, error) {
	return start(ctx, c, secondIncident)
}

func start(ctx context.Context, c Config, f flaws) (http.Handler, error) {
	e := newExecutor(c, f)
	if f.has(lockedTwice) {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.lookUp(metav1.NamespaceDefault)
	}
	if f.has(staleLock) {
		lock := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "executor-lock"}}
		if _, err := c.Kube.CoreV1().ConfigMaps(metav1.NamespaceDefault).Create(ctx, lock, metav1.CreateOptions{}); err != nil {
			return nil, err
		}
	}
	if err := e.watchNamespaces(ctx); err != nil {
		return nil, err
	}
	replies := &replies{byID: map[string]*reply{}}
	mux := http.NewServeMux()
	mux.Handle("POST "+acquirePath, replies.once(e.acquire))
	mux.Handle("POST "+releasePath, replies.once(e.release))
	mux.Handle("GET /fission-function/{namespace}/{name}", &router{Config: c, flaws: f, life: ctx})
	return mux, nil
}

// A function is stored as a ConfigMap, which spares the cluster a CRD. Each
// namespace has one.
type function struct {
	Namespace string `json:"namespace"`
	key
}

const (
	functionName  = "hello"
	generationKey = "generation"
)

// A key names one version of a function.
type key struct {
	UID             types.UID `json:"uid"`
	ResourceVersion string    `json:"resourceVersion"`
	Generation      int       `json:"generation"`
}

func functionOf(m *corev1.ConfigMap) (function, error) {
	generation, err := strconv.Atoi(m.Data[generationKey])
	return function{m.Namespace, key{m.UID, m.ResourceVersion, generation}}, err
}

// Deploy creates the function that [Call] calls in a namespace.
func Deploy(ctx context.Context, kube kubernetes.Interface, namespace string) error {
	_, err := kube.CoreV1().ConfigMaps(namespace).Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: functionName},
		Data:       map[string]string{generationKey: "1"},
	}, metav1.CreateOptions{})
	return err
}

func redeploy(ctx context.Context, kube kubernetes.Interface, namespace string) error {
	maps := kube.CoreV1().ConfigMaps(namespace)
	m, err := maps.Get(ctx, functionName, metav1.GetOptions{})
	if err != nil {
		return err
	}
	fn, err := functionOf(m)
	if err != nil {
		return err
	}
	m.Data[generationKey] = strconv.Itoa(fn.Generation + 1)
	_, err = maps.Update(ctx, m, metav1.UpdateOptions{})
	return err
}

// Call calls a namespace's function through the router at url. It returns an
// error unless the answer is 200.
func Call(ctx context.Context, client *http.Client, url, namespace string) error {
	_, err := send(ctx, client, http.MethodGet, url+"/fission-function/"+namespace+"/"+functionName, nil)
	return err
}

// A refusal is an answer other than 200. After any other error, the sender
// cannot know whether its request took effect.
type refusal struct {
	status int
	body   string
}

func (r *refusal) Error() string { return fmt.Sprintf("status %d: %s", r.status, r.body) }

func send(ctx context.Context, client *http.Client, method, url string, body io.Reader) (string, error) {
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return "", err
	}
	resp, err := client.Do(req)
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	text, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		return "", &refusal{resp.StatusCode, strings.TrimSpace(string(text))}
	}
	return string(text), err
}

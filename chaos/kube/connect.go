package kube

import (
	"net/http"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// Connect returns a configuration and a clientset that send every request to rt:
// a Cluster, or a wrapper around one. They have no client-side rate limit.
func Connect(rt http.RoundTripper) (*rest.Config, kubernetes.Interface, error) {
	config := &rest.Config{
		Host:          "http://kubernetes.invalid",
		Transport:     rt,
		QPS:           -1,
		ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeJSON},
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, nil, err
	}
	return config, client, nil
}

// prepareProcess deals with the state that client-go keeps from one bubble to
// the next. Its error handlers are a logger and a throttle, and under faults an
// informer has errors to report all the time.
var prepareProcess = sync.OnceFunc(func() {
	utilruntime.ErrorHandlers = nil
	klog.SetLoggerWithOptions(logr.Discard(), klog.ContextualLogger(true))
})

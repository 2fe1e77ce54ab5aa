package chaos

import (
	"context"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/shakedown/shakedown/chaos/kube"
)

// An Experiment is a service to check. It needs a Name, a Start or a Main, and Work or Samples.
//
// Each scenario has a cluster of its own. The namespace "early" is there before
// the service starts, and others come and go while it runs.
type Experiment struct {
	Name string
	// Start starts the service on env, and returns the handler to serve at
	// env.URL, or nil if it has none. When ctx ends, so must all its goroutines.
	// A restart ends ctx, cuts that env off, and calls Start with another.
	Start func(ctx context.Context, env *Env) (http.Handler, error)
	// Main, in place of Start, is a program's own main, or a function like it. It finds the
	// cluster as it would in a pod, or by KUBECONFIG. It is stopped by SIGTERM, and started
	// again if it exits or returns. Args are its command line.
	Main func()
	Args []string

	// Samples, in place of Work, are YAML files, or folders of them, with objects for a
	// controller to act on. They are created in each namespace, unless they name their own.
	Samples []string
	// Work does one unit of work in a namespace, as a client would, and returns
	// an error unless it came out right. It is called concurrently. It may fail
	// while there are faults, and must succeed once they have ended.
	Work func(ctx context.Context, env *Env, namespace string) error
	// Setup, if set, fills a namespace that has just been created.
	Setup func(ctx context.Context, env *Env, namespace string) error
	// Update, if set, rolls out a new version of what runs in a namespace. The
	// pods that served it before are then outdated.
	Update func(ctx context.Context, env *Env, namespace string) error

	// Install are YAML files, or folders of them, with the CRDs and whatever else must be
	// in the cluster before the service starts.
	Install []string
	// CRDs are more custom resources that the cluster serves.
	CRDs []kube.CRD
	// Without lists what the simulated cluster lacks, and the service is to be judged without.
	// Relying on any other such feature makes the verdict inconclusive.
	Without []kube.Feature
	// Pods says what the service promises of its pods. Without it, those that
	// it is seen to give work are checked for reuse, and for serving their own namespace.
	Pods *Pods
	// Recovery is how long after the last fault the service may take to be as
	// good as new, and the longest that Work may take. Zero means 3 minutes.
	Recovery time.Duration
	// Ignore lists what may differ after a fault, or go on changing at rest: a kind, or one
	// of its fields, such as "Widget.status.attempts".
	Ignore []string
	// Repairs says that when someone else deletes an object which the service has made, or
	// changes its replicas or data, the service puts that right unprompted. Otherwise it need
	// only make again, by its next start, a deleted object of a kind that it watches.
	Repairs bool

	// Invariants are the service's own.
	Invariants []Invariant
	// Waive maps the name of an invariant to the reason why it may be broken.
	Waive map[string]string
}

// An Env is the world as a service or its client sees it. Faults apply to all of
// the Env that Start gets. For the others, they apply to HTTP alone.
type Env struct {
	Kube kubernetes.Interface
	// Config reaches the same cluster, for controller-runtime or a dynamic client.
	Config *rest.Config
	// HTTP is the network. It reaches URL, and each pod and Service by address or name, on any port.
	HTTP *http.Client
	// URL is where the service is served. For a listener of its own, add the port.
	URL string
}

// Pods is what a service promises of its pods, in each namespace. A number left
// at zero promises nothing, except for Spare.
type Pods struct {
	// Spare is how many it keeps when there is no work.
	Spare int
	// Max is the most that it has besides those.
	Max int
	// PerPod is how many requests a pod may have at once.
	PerPod int
	// IdleTimeout is how long a pod may go unused. It must be gone within Recovery more.
	IdleTimeout time.Duration
	// SingleUse says that each unit of work gets a new pod.
	SingleUse bool

	// Serve returns the server of a pod that has started. If nil, a pod answers
	// each request with 200 after 100ms.
	Serve func(*corev1.Pod) http.Handler
	// IsWork tells work from other requests to a pod, such as probes. If nil, all are work.
	IsWork func(*http.Request) bool
}

// An Invariant is a guarantee of the service's own.
type Invariant struct {
	// Name is stable, such as "billing.no-double-charge".
	Name string
	// Guarantee states it in a sentence.
	Guarantee string
	// Check returns an error if it is broken. It is called at the end of each
	// scenario, when the service has had Recovery to come to rest.
	Check func(ctx context.Context, env *Env) error
	// Always has it called after every step too, faults or not. Its HTTP requests
	// meet no faults.
	Always bool
}

// Package spec reads experiment files. What [Load] returns is valid, has its
// defaults, and reaches no existing namespace but those that it lists.
package spec

import (
	"time"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
)

// Placeholder stands for the name of a namespace: in the workload's URL, in the
// namespace of a pods invariant, and in the strings of a churn template.
const Placeholder = "{namespace}"

// An Experiment is a workload, the faults to inject under it, and what must hold.
type Experiment struct {
	// Path is the file, as it was given to Load.
	Path string
	// Name is a DNS label of at most 40 characters.
	Name string
	// Namespaces are the only existing ones that may be touched. There is at least one.
	Namespaces []string
	Workload   Workload
	// Steady is how long the steady state is proved before the first fault, and
	// Recovery how long the service may take to recover after the last.
	Steady, Recovery time.Duration
	// Faults are in order of At. They may overlap, and there may be none.
	Faults     []Fault
	Invariants Invariants
	Abort      Abort
}

// A Workload is one HTTP request, sent again and again.
type Workload struct {
	// URL may hold Placeholder. Then it is called for each listed namespace, and
	// for each that churn makes.
	URL, Method string
	// Query holds further parameters of the URL.
	Query   map[string]Secret
	Headers map[string]string
	// SecretHeaders are those whose values come from the environment.
	SecretHeaders map[string]Secret
	Body          string
	// Rate is in requests a second, over all namespaces.
	Rate    float64
	Timeout time.Duration
	// Status lists the codes that count as success. It is never empty.
	Status []int
}

// A Fault has exactly one of its four kinds set.
type Fault struct {
	// Name is unique in the experiment. A step of a Workflow has its fault's, a slash, and its own.
	Name string
	// At counts from the end of the steady state. Duration is positive.
	At, Duration time.Duration

	ChaosMesh      *Manifest
	NamespaceChurn *NamespaceChurn
	PodKill        *PodKill
	HandlerPanic   *HandlerPanic
}

// A Manifest is a Chaos Mesh fault.
type Manifest struct {
	// Object has what the user wrote, and besides that only a name, a listed
	// namespace, the fault's duration, and the namespaces of each selector.
	Object *unstructured.Unstructured
	// Selectors are its own and that of any target.
	Selectors []v1alpha1.PodSelectorSpec
	// Passive is the key of the records that Chaos Mesh marks as injected
	// although it does nothing to their pods, or "".
	Passive string
}

// NamespaceChurn makes Count namespaces over the fault's duration, and deletes them.
type NamespaceChurn struct {
	Count int
	// Labels are put on each namespace, besides the run's own.
	Labels map[string]string
	// Template holds objects with a name and no namespace, and none of a built-in
	// cluster-scoped kind. Only the cluster knows the scope of a custom kind.
	Template []*unstructured.Unstructured
}

// PodKill deletes Count pods of a listed namespace over the fault's duration.
type PodKill struct {
	Namespace string
	Selector  labels.Selector
	Count     int
}

// HandlerPanic asks the service's fault middleware to panic on some requests.
type HandlerPanic struct {
	Secret Secret
	// Where is entry, first-write, mid-body or point:NAME.
	Where string
	// Share is the part of the requests that ask, above 0 and at most 1.
	Share float64
}

// When says over which part of the run an invariant is judged.
type When string

// The parts of a run.
const (
	Always        When = "always"
	AfterRecovery When = "afterRecovery"
)

// Invariants are the bounds that the file sets.
type Invariants struct {
	SuccessRate []SuccessRate
	Latency     []Latency
	Pods        []Pods
	Metric      []Metric
	// Waive maps the name of an invariant to a reason.
	Waive map[string]string
}

// SuccessRate bounds the share of requests that succeed, from 0 to 1.
type SuccessRate struct {
	Min  float64
	When When
}

// Latency bounds a quantile, above 0 and at most 1, of the time that requests take.
type Latency struct {
	Quantile float64
	Max      time.Duration
	When     When
}

// Pods bounds the pods that a selector matches.
type Pods struct {
	// Namespace is a listed one, or Placeholder for each that the workload calls.
	Namespace string
	Selector  labels.Selector
	// Spare pods are kept whatever the demand. Max caps the others, and is 0 for no cap.
	Spare, Max int
	// Reuse says that an idle pod is used before a new one is made.
	Reuse bool
	// IdleTimeout, unless 0, is how soon after the work only the spare pods are left.
	IdleTimeout time.Duration
	When        When
}

// Metric bounds the sum of the series of a Prometheus metric that have these labels.
type Metric struct {
	URL, Name string
	// Query holds further parameters of the URL.
	Query  map[string]Secret
	Labels map[string]string
	// Increase says that the bounds are on the growth since the run began.
	Increase bool
	// Min and Max are nil for no bound. At least one is set.
	Min, Max *float64
	When     When
}

// Abort holds the conditions that stop a run early. Zero turns one off.
type Abort struct {
	// SuccessRateBelow is judged over the last Window, which is never zero.
	SuccessRateBelow float64
	Window           time.Duration
	// ConsecutiveFailures counts failed requests in a row.
	ConsecutiveFailures int
	// PodsAbove counts the pods that any one pods invariant selects in a namespace.
	PodsAbove int
}

// Package fission is what the executor and the router share: functions and
// environments, the protocol between the two, and a client for it.
//
// The protocol takes its paths, and the keys of a tap, from Fission v1.22.0, but is
// not compatible with it. A [Function] has no InvokeStrategy, by which Fission's
// executor picks its pool, and a pod is not specialized with a FunctionLoadRequest.
package fission

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
)

// KindLabel marks a ConfigMap that holds a function or an environment, as
// "function" or "environment". Its "spec" is JSON.
const KindLabel = "shakedown.dev/kind"

const (
	kindFunction    = "function"
	kindEnvironment = "environment"
	specKey         = "spec"
)

// Metadata identifies one version of a function.
type Metadata struct {
	Name            string    `json:"name"`
	Namespace       string    `json:"namespace"`
	UID             types.UID `json:"uid,omitempty"`
	ResourceVersion string    `json:"resourceVersion,omitempty"`
	Generation      int64     `json:"generation,omitempty"`
}

// A Function is code that runs in the pods of an environment.
type Function struct {
	Metadata Metadata     `json:"metadata"`
	Spec     FunctionSpec `json:"spec"`
}

// A FunctionSpec says what to run, and within which limits.
type FunctionSpec struct {
	Environment EnvironmentRef `json:"environment"`
	// Source is for the environment to interpret, when a pod is specialized.
	Source string `json:"source,omitempty"`
	// Concurrency caps the function's pods, not its requests. Zero means 500.
	Concurrency int `json:"concurrency,omitempty"`
	// RequestsPerPod is how many requests a pod has at once. Zero means 1.
	RequestsPerPod int `json:"requestsPerPod,omitempty"`
	// OnceOnly gives each request a pod of its own.
	OnceOnly bool `json:"onceOnly,omitempty"`
	// RetainPods is how many pods are kept however long they are idle.
	RetainPods int `json:"retainPods,omitempty"`
	// IdleTimeout is how many seconds a pod may go unused. Zero means 120.
	IdleTimeout int32 `json:"idletimeout,omitempty"`
	// FunctionTimeout is how many seconds a request may run. Zero means 60.
	FunctionTimeout int32 `json:"functionTimeout,omitempty"`
}

// An EnvironmentRef names an environment in the function's own namespace.
type EnvironmentRef struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// An Environment is a kind of pod that can be specialized to run a function.
type Environment struct {
	Name      string `json:"-"`
	Namespace string `json:"-"`
	// Image is a server that loads the [Function] posted to [SpecializePath].
	Image string `json:"image"`
	// PoolSize is how many warm pods are kept.
	PoolSize int `json:"poolsize"`
}

// ConfigMap returns the form in which f is kept in a cluster.
func (f Function) ConfigMap() *corev1.ConfigMap {
	return configMap(kindFunction, f.Metadata.Namespace, f.Metadata.Name, f.Spec)
}

// ConfigMap returns the form in which e is kept in a cluster.
func (e Environment) ConfigMap() *corev1.ConfigMap {
	return configMap(kindEnvironment, e.Namespace, e.Name, e)
}

func configMap[S FunctionSpec | Environment](kind, namespace, name string, spec S) *corev1.ConfigMap {
	text, _ := json.Marshal(spec) // strings and integers always encode
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{KindLabel: kind}},
		Data:       map[string]string{specKey: string(text)},
	}
}

// ErrOtherKind says that a ConfigMap does not hold what was asked for.
var ErrOtherKind = errors.New("the ConfigMap holds something else")

// ParseFunction returns the function in cm, with its defaults filled in.
func ParseFunction(cm *corev1.ConfigMap) (Function, error) {
	s, err := parse[FunctionSpec](cm, kindFunction)
	if err != nil {
		return Function{}, err
	}
	switch {
	case s.Environment.Name == "":
		return Function{}, invalid(cm, errors.New("it names no environment"))
	case cmp.Or(s.Environment.Namespace, cm.Namespace) != cm.Namespace:
		return Function{}, invalid(cm, errors.New("its environment is in another namespace"))
	case min(s.Concurrency, s.RequestsPerPod, s.RetainPods) < 0 || min(s.IdleTimeout, s.FunctionTimeout) < 0:
		return Function{}, invalid(cm, errors.New("a limit is negative"))
	}
	s.Environment.Namespace = cm.Namespace
	s.Concurrency, s.RequestsPerPod = cmp.Or(s.Concurrency, 500), cmp.Or(s.RequestsPerPod, 1)
	s.IdleTimeout, s.FunctionTimeout = cmp.Or(s.IdleTimeout, 120), cmp.Or(s.FunctionTimeout, 60)
	return Function{Metadata{cm.Name, cm.Namespace, cm.UID, cm.ResourceVersion, cm.Generation}, s}, nil
}

// ParseEnvironment returns the environment in cm.
func ParseEnvironment(cm *corev1.ConfigMap) (Environment, error) {
	const maxPoolSize = 1000
	e, err := parse[Environment](cm, kindEnvironment)
	switch {
	case err != nil:
		return Environment{}, err
	case e.Image == "":
		return Environment{}, invalid(cm, errors.New("it names no image"))
	case e.PoolSize < 0 || e.PoolSize > maxPoolSize:
		return Environment{}, invalid(cm, fmt.Errorf("poolsize is %d, want 0 to %d", e.PoolSize, maxPoolSize))
	}
	e.Name, e.Namespace = cm.Name, cm.Namespace
	return e, nil
}

func parse[S FunctionSpec | Environment](cm *corev1.ConfigMap, kind string) (spec S, err error) {
	if cm.Labels[KindLabel] != kind {
		return spec, ErrOtherKind
	}
	if problems := validation.IsValidLabelValue(cm.Name); len(problems) > 0 {
		return spec, invalid(cm, fmt.Errorf("its name cannot label a pod: %s", problems[0]))
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(cm.Data[specKey], "\ufeff")), &spec); err != nil {
		return spec, invalid(cm, fmt.Errorf("data.%s: %w", specKey, err))
	}
	return spec, nil
}

func invalid(cm *corev1.ConfigMap, err error) error {
	return fmt.Errorf("%s %s/%s is invalid: %w", cm.Labels[KindLabel], cm.Namespace, cm.Name, err)
}

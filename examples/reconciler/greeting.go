package reconciler

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
)

// Scheme knows Greetings and the built-in kinds.
var Scheme = runtime.NewScheme()

func init() {
	version := schema.GroupVersion{Group: "example.com", Version: "v1"}
	Scheme.AddKnownTypes(version, &Greeting{}, &GreetingList{})
	metav1.AddToGroupVersion(Scheme, version)
	utilruntime.Must(clientscheme.AddToScheme(Scheme))
}

// A Greeting asks for a ConfigMap of the same name that holds its text.
type Greeting struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec   GreetingSpec   `json:"spec"`
	Status GreetingStatus `json:"status,omitzero"`
}

// GreetingSpec is what a Greeting asks for.
type GreetingSpec struct {
	Text string `json:"text"`
}

// GreetingStatus says which generation of the spec the ConfigMap holds.
type GreetingStatus struct {
	ObservedGeneration int64 `json:"observedGeneration"`
}

// GreetingList is a list of Greetings.
type GreetingList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []Greeting `json:"items"`
}

// DeepCopyObject implements [runtime.Object].
func (g *Greeting) DeepCopyObject() runtime.Object {
	c := *g
	g.DeepCopyInto(&c.ObjectMeta)
	return &c
}

// DeepCopyObject implements [runtime.Object].
func (l *GreetingList) DeepCopyObject() runtime.Object {
	c := &GreetingList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy(), Items: slices.Clone(l.Items)}
	for i := range l.Items {
		l.Items[i].DeepCopyInto(&c.Items[i].ObjectMeta)
	}
	return c
}

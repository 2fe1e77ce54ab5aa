package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
)

type chaosObject = v1alpha1.InnerObjectWithSelector

// A faultKind acts on selected pods.
type faultKind struct {
	// key is the one that has its spec in a Schedule or a Workflow.
	key string
	new func() chaosObject
}

var faultKinds = map[string]faultKind{
	"BlockChaos":   {"blockChaos", func() chaosObject { return &v1alpha1.BlockChaos{} }},
	"DNSChaos":     {"dnsChaos", func() chaosObject { return &v1alpha1.DNSChaos{} }},
	"HTTPChaos":    {"httpChaos", func() chaosObject { return &v1alpha1.HTTPChaos{} }},
	"IOChaos":      {"ioChaos", func() chaosObject { return &v1alpha1.IOChaos{} }},
	"JVMChaos":     {"jvmChaos", func() chaosObject { return &v1alpha1.JVMChaos{} }},
	"KernelChaos":  {"kernelChaos", func() chaosObject { return &v1alpha1.KernelChaos{} }},
	"NetworkChaos": {"networkChaos", func() chaosObject { return &v1alpha1.NetworkChaos{} }},
	"PodChaos":     {"podChaos", func() chaosObject { return &v1alpha1.PodChaos{} }},
	"StressChaos":  {"stressChaos", func() chaosObject { return &v1alpha1.StressChaos{} }},
	"TimeChaos":    {"timeChaos", func() chaosObject { return &v1alpha1.TimeChaos{} }},
}

const inTheCloud = "acts on a cloud account, which no namespace confines"

// refusedKinds has Chaos Mesh's other kinds and steps, each with the reason.
var refusedKinds = map[string]string{
	"AWSChaos":             inTheCloud,
	"AzureChaos":           inTheCloud,
	"GCPChaos":             inTheCloud,
	"PhysicalMachineChaos": "acts on a whole machine, which no namespace confines",
	"PhysicalMachine":      "registers a machine, and is no fault",
	"RemoteCluster":        "registers another cluster, and is no fault",
	"StatusCheck":          "is a probe and no fault; remove it, and let workload and invariants judge the service",
	"Task":                 "runs a container, which cannot be confined, and picks its branch only then; keep the faults of one branch",
	"WorkflowNode":         "is Chaos Mesh's own record of a step; give the Workflow",
	"PodHttpChaos":         "is Chaos Mesh's own record for a pod; give the HTTPChaos",
	"PodIOChaos":           "is Chaos Mesh's own record for a pod; give the IOChaos",
	"PodNetworkChaos":      "is Chaos Mesh's own record for a pod; give the NetworkChaos",
}

// kind returns a kind of fault, one of the others, or "".
func (v value) kind(others ...string) string {
	if why, refused := refusedKinds[v.peek()]; refused {
		v.fail("%s %s", v.peek(), why)
		return ""
	}
	return v.choice(append(slices.Sorted(maps.Keys(faultKinds)), others...)...)
}

// bodyKey returns the key under which a Schedule or a step has the spec of a kind.
func bodyKey(kind string) string {
	if k, ok := faultKinds[kind]; ok {
		return k.key
	}
	return strings.ToLower(kind)
}

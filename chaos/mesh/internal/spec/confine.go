package spec

import (
	"slices"
	"strings"

	"github.com/chaos-mesh/chaos-mesh/api/genericwebhook"
	"github.com/chaos-mesh/chaos-mesh/api/v1alpha1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func isObjectName(s string) bool { return len(s) <= 63 && len(validation.IsDNS1123Subdomain(s)) == 0 }

// confineManifest reports each way in which a manifest's spec reaches beyond the
// listed namespaces. A selector that names none gets the manifest's own.
func confineManifest(body value) {
	refuse := func(v value, why string) {
		if v.set() && len(v.node.Content)+len(v.node.Value) > 0 {
			v.fail("%s", why)
		}
	}
	refuse(body.find("remoteCluster"), "a fault may act only on the cluster of --context; remove this")
	refuse(body.find("externalTargets"), "these are outside the listed namespaces; select pods with target instead")
	if ns := body.find("tls", "secretNamespace"); ns.set() {
		ns.confine(ns.peek())
	}
	for _, selector := range []value{body.find("selector"), body.find("target", "selector")} {
		for _, key := range []string{"nodes", "nodeSelectors"} {
			refuse(selector.find(key), "a node is in no namespace; select pods by namespaces and labelSelectors instead")
		}
		for _, ns := range selector.find("namespaces").list() {
			ns.confine(ns.peek())
		}
		for _, e := range selector.find("pods").entries() {
			e.confine(e.key)
		}
		if ns := selector.find("fieldSelectors", "metadata.namespace"); ns.set() {
			ns.confine(ns.peek())
		}
	}
}

// validateManifest applies the rules of Chaos Mesh's webhook, and then refuses what
// those let through although it would do nothing.
func validateManifest(doc value, obj Manifest) {
	for _, err := range genericwebhook.Validate(obj) {
		doc.near(strings.Split(err.Field, ".")).fail("Chaos Mesh refuses this: %s", err.Detail)
	}
	body := doc.find("spec")
	needAny := func(keys ...string) {
		if !slices.ContainsFunc(keys, func(key string) bool { return body.find(key).set() }) {
			body.fail("this fault would do nothing; give %s", strings.Join(keys, " or "))
		}
	}
	switch obj := obj.(type) {
	case *v1alpha1.NetworkChaos:
		switch obj.Spec.Action {
		case v1alpha1.PartitionAction:
		case v1alpha1.NetemAction:
			needAny("delay", "loss", "duplicate", "corrupt", "rate")
		default:
			needAny(string(obj.Spec.Action))
		}
	case *v1alpha1.HTTPChaos:
		needAny("abort", "delay", "replace", "patch")
	}
}

// near returns the deepest value on a path of Go fields, some of which have no key.
func (v value) near(fields []string) value {
	for _, field := range fields {
		quiet := v
		quiet.l = &loader{}
		for _, e := range quiet.entries() {
			if strings.EqualFold(e.key, strings.TrimSuffix(field, "Stressor")) {
				v = v.find(e.key)
				break
			}
		}
	}
	return v
}

package spec

import (
	"math"
	"slices"
	"strings"
)

// confineManifest reports each way in which a manifest's spec reaches beyond the
// listed namespaces. A selector that names none gets the manifest's own.
func confineManifest(body value) {
	refuse := func(v value, why string) {
		if !v.empty() {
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

// narrowing holds the keys of a spec that limit a fault, and for which Chaos Mesh
// takes nothing to mean no limit.
var narrowing = strings.Fields(`
	callchain code containerNames database device externalTargets method methods path patterns percent
	probability request_headers response_headers sqlType table target targetDevice times`)

// refuseWidening reports each limit that is written but empty, as a generated one may come out.
func refuseWidening(body value) {
	const wider = "this is empty, which would widen the fault as if it were absent; fill it in, or remove it if that is meant"
	for _, parent := range []value{body, body.find("failKernRequest")} {
		for _, e := range parent.entries() {
			switch {
			case !slices.Contains(narrowing, e.key):
			case e.empty():
				e.fail(wider)
			case slices.Contains([]string{"percent", "probability", "times"}, e.key) && e.number(1, -math.MaxFloat64, math.MaxFloat64, "a number") == 0:
				e.fail("Chaos Mesh drops a 0 as if it were absent, and sets no limit; give at least 1, or remove the fault")
			}
		}
	}
	for _, selector := range []value{body.find("selector"), body.find("target", "selector")} {
		for _, e := range slices.Concat(selector.entries(), selector.find("pods").entries()) {
			if e.empty() {
				e.fail(wider)
			}
		}
		for _, e := range selector.find("annotationSelectors").entries() {
			if e.key == "" {
				e.fail("Chaos Mesh skips an annotation with no name, which would widen the fault; give it one")
			}
		}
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
